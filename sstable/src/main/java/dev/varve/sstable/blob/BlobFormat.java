package dev.varve.sstable.blob;

import dev.varve.base.BlobReference;
import dev.varve.base.ByteWriter;
import dev.varve.base.FormatStamp;
import dev.varve.base.Limits;
import dev.varve.base.MalformedException;
import dev.varve.disk.ReadableFile;
import dev.varve.sstable.block.BlockFormat;
import dev.varve.sstable.block.ChunkedBlock;
import dev.varve.sstable.block.CompressionType;
import dev.varve.sstable.block.Compressor;
import dev.varve.util.Bytes;

/**
 * A blob is a large value that lies outside the tables, so that compaction need not rewrite it. It
 * is a {@link ChunkedBlock} whose checksum does not depend on its place: the {@link BlobReference}
 * vouches for that. A flush or compaction writes a blob file as a stamp and then blobs, end to end.
 * A log that holds blobs can serve as a blob file too, and keeps its own stamp and records.
 *
 * <p>An instance encodes, for one thread at a time.
 */
public final class BlobFormat {
  public static final FormatStamp STAMP = new FormatStamp("VarveBlb", 2);

  /** Told of each intact blob of a file. */
  public interface Visitor {
    void visit(long offset, long length, int valueLength);
  }

  private final Compressor compressor;

  public BlobFormat(CompressionType compression) {
    this.compressor = compression.newCompressor();
  }

  /**
   * Appends the blob of a value, and returns its checksum. {@code afterChunk} may write out and
   * empty {@code out}, so that a large value need not be buffered whole.
   */
  public int encode(ByteWriter out, Runnable afterChunk, byte[] value, int from, int length) {
    int checksum =
        BlockFormat.checksum(
            ChunkedBlock.write(out, afterChunk, compressor, Bytes.empty(), value, from, length), 0);
    out.putInt(checksum);
    return checksum;
  }

  /** The length of the value of the blob that starts at {@code from}. */
  public static int valueLength(byte[] bytes, int from) {
    return Bytes.getInt(bytes, from);
  }

  /** The value of the blob in {@code bytes[from, from + length)}. */
  public static byte[] decode(byte[] bytes, int from, int length) {
    ChunkedBlock blob =
        new ChunkedBlock(
            (offset, target, at, count) -> System.arraycopy(bytes, (int) offset, target, at, count),
            from,
            from + length);
    byte[] value = new byte[blob.start(Limits.VALUE_BYTES)];
    blob.finish(value.length, value, 0);
    return value;
  }

  /** Reads the value that a table refers to. */
  public static byte[] read(ReadableFile file, BlobReference reference) {
    try {
      ChunkedBlock blob = new ChunkedBlock(file::read, reference.offset(), endOf(reference, file));
      MalformedException.check(
          blob.start(Limits.INGESTED_VALUE_BYTES) == reference.valueLength(),
          "a blob has a wrong length");
      byte[] value = new byte[reference.valueLength()];
      checkIsSame(blob.finish(value.length, value, 0), reference);
      return value;
    } catch (MalformedException e) {
      throw e.at(file.path(), reference.offset());
    }
  }

  /** Checks that a reference leads to its blob, in a file that is known to be intact. */
  public static void checkReference(ReadableFile file, BlobReference reference) {
    try {
      checkIsSame(
          Bytes.getInt(file.read(endOf(reference, file) - Integer.BYTES, Integer.BYTES), 0),
          reference);
    } catch (MalformedException e) {
      throw e.at(file.path(), reference.offset());
    }
  }

  private static long endOf(BlobReference reference, ReadableFile file) {
    MalformedException.check(
        reference.offset() >= 0
            && reference.length() >= Integer.BYTES
            && reference.offset() <= file.size() - reference.length(),
        "a blob lies outside the file");
    return reference.offset() + reference.length();
  }

  private static void checkIsSame(int checksum, BlobReference reference) {
    MalformedException.check(
        checksum == reference.checksum(),
        "it is not the blob that a table refers to; is the file from another store?");
  }

  /** Checks the blobs that follow a file's stamp, and throws at the first damage. */
  public static void walk(ReadableFile file, Visitor visitor) {
    ChunkedBlock blobs =
        new ChunkedBlock(file::read, Math.min(FormatStamp.BYTES, file.size()), file.size());
    for (long offset = blobs.offset(); offset < file.size(); offset = blobs.offset()) {
      try {
        int valueLength = blobs.start(Limits.INGESTED_VALUE_BYTES);
        blobs.finish(valueLength, null, 0);
        visitor.visit(offset, blobs.offset() - offset, valueLength);
      } catch (MalformedException e) {
        throw e.at(file.path(), offset);
      }
    }
  }
}
