package dev.varve.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;

/**
 * Writes a filter, little-endian:
 *
 * <pre>
 * "VarveFlt" | version (4) | type (4) | three parameters (8 each) | CRC32C (4) | body | CRC32C (4)
 * </pre>
 *
 * <p>Each checksum covers everything before it. The first lets a reader trust the sizes, and tell
 * damage from a newer version, so the layout up to there never changes.
 */
final class FilterOutput {
  static final long MAGIC =
      ByteBuffer.wrap("VarveFlt".getBytes(UTF_8)).order(ByteOrder.LITTLE_ENDIAN).getLong();

  /**
   * The newest version. It differs from 1 only in its Ribbon filters, so the other types still say
   * 1.
   */
  static final int VERSION = 2;

  static final int HEADER_BYTES = 40;
  static final int CHUNK_WORDS = 1024;

  private final CheckedOutputStream out;
  private final ByteBuffer buffer =
      ByteBuffer.allocate(CHUNK_WORDS * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);

  private FilterOutput(OutputStream out) {
    this.out = new CheckedOutputStream(out, new CRC32C());
  }

  static FilterOutput begin(OutputStream out, FilterType type, long first, long second, long third)
      throws IOException {
    return begin(
        out, type == FilterType.RIBBON ? VERSION : 1, type.storedCode, first, second, third);
  }

  static FilterOutput begin(
      OutputStream out, int version, int type, long first, long second, long third)
      throws IOException {
    FilterOutput output = new FilterOutput(out);
    output
        .buffer
        .putLong(MAGIC)
        .putInt(version)
        .putInt(type)
        .putLong(first)
        .putLong(second)
        .putLong(third);
    output.drain();
    output.checksum();
    return output;
  }

  /** Works from a copy of each chunk, so that adds in other threads cannot spoil the checksum. */
  FilterOutput words(long[] words) throws IOException {
    return words(LongBuffer.wrap(words));
  }

  FilterOutput words(LongBuffer words) throws IOException {
    while (words.hasRemaining()) {
      if (!buffer.putLong(words.get()).hasRemaining()) {
        drain();
      }
    }
    drain();
    return this;
  }

  FilterOutput bytes(byte[] bytes) throws IOException {
    out.write(bytes);
    return this;
  }

  void nested(Filter filter) throws IOException {
    filter.writeTo(out);
  }

  void end() throws IOException {
    checksum();
    out.flush();
  }

  private void checksum() throws IOException {
    buffer.putInt((int) out.getChecksum().getValue());
    drain();
  }

  private void drain() throws IOException {
    out.write(buffer.array(), 0, buffer.position());
    buffer.clear();
  }
}
