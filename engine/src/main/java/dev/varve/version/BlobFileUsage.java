package dev.varve.version;

import dev.varve.sstable.blob.BlobFileInfo;

/**
 * How much of a blob file a {@link Version} still needs.
 *
 * @param liveBytes the size of the blobs that its tables refer to
 */
public record BlobFileUsage(BlobFileInfo file, long liveBytes) {
  /** The size of the values, and of the other writes, that it holds in vain. */
  public long garbageBytes() {
    return file.contentBytes() - liveBytes;
  }

  public double garbageShare() {
    return (double) garbageBytes() / file.bytes();
  }
}
