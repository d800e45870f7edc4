package dev.varve.base;

import dev.varve.util.Bytes;
import java.util.Arrays;
import java.util.UUID;

/**
 * Decodes what a {@link ByteWriter} wrote. It trusts nothing: whatever runs past the end is a
 * {@link MalformedException}, so no stored length can cause a large allocation.
 */
public final class ByteReader {
  private byte[] bytes;
  private int position;
  private int end;

  public ByteReader() {
    this(Bytes.empty(), 0, 0);
  }

  public ByteReader(byte[] bytes, int from, int to) {
    this.bytes = bytes;
    this.position = from;
    this.end = to;
  }

  public void reset(byte[] newBytes, int from, int to) {
    bytes = newBytes;
    position = from;
    end = to;
  }

  public byte[] array() {
    return bytes;
  }

  public int position() {
    return position;
  }

  public int remaining() {
    return end - position;
  }

  public boolean hasMore() {
    return position < end;
  }

  /** Steps over {@code count} bytes, and returns where they start. */
  public int skip(int count) {
    if (count < 0 || count > end - position) {
      throw new MalformedException("a field runs past the end");
    }
    position += count;
    return position - count;
  }

  public int getByte() {
    return bytes[skip(1)] & 0xFF;
  }

  public int getInt() {
    return Bytes.getInt(bytes, skip(Integer.BYTES));
  }

  public long getLong() {
    return Bytes.getLong(bytes, skip(Long.BYTES));
  }

  public long[] getLongs(int count) {
    int at = skip(count * Long.BYTES);
    long[] values = new long[count];
    for (int i = 0; i < count; i++) {
      values[i] = Bytes.getLong(bytes, at + i * Long.BYTES);
    }
    return values;
  }

  public UUID getUuid() {
    return new UUID(getLong(), getLong());
  }

  /** A varint of up to 63 bits, so never negative. */
  public long getVarint() {
    int first = bytes[skip(1)];
    return first >= 0 ? first : restOfVarint(first & 0x7F);
  }

  private long restOfVarint(long value) {
    for (int shift = 7; shift < 63; shift += 7) {
      int next = bytes[skip(1)];
      value |= (long) (next & 0x7F) << shift;
      if (next >= 0) {
        return value;
      }
    }
    throw new MalformedException("a number is too long");
  }

  /** A varint from 0 to {@code max}. */
  public int getVarint(int max) {
    long value = getVarint();
    if (value > max) {
      throw new MalformedException("a length or count is out of range");
    }
    return (int) value;
  }

  /** The number of items that follow, each of which takes at least a byte. */
  public int getCount() {
    return getVarint(remaining());
  }

  public byte[] getSized() {
    int count = getCount();
    int from = skip(count);
    return Arrays.copyOfRange(bytes, from, from + count);
  }

  public void expectEnd() {
    MalformedException.check(!hasMore(), "bytes are left over");
  }
}
