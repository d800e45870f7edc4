package dev.varve.version;

import dev.varve.base.FormatStamp;
import dev.varve.sstable.BlobFileInfo;

/**
 * How much of a blob file a {@link Version} still needs.
 *
 * @param liveBytes the size of the blobs that its tables refer to
 */
public record BlobFileUsage(BlobFileInfo file, long liveBytes) {
  /** What rewriting its live blobs elsewhere would free. */
  public long garbageBytes() {
    return file.bytes() - FormatStamp.BYTES - liveBytes;
  }

  public double garbageShare() {
    return (double) garbageBytes() / file.bytes();
  }
}
