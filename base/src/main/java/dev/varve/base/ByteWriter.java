package dev.varve.base;

import dev.varve.util.Bytes;
import java.util.Arrays;
import java.util.Objects;
import java.util.UUID;

/** A growing array to encode into. A varint has seven bits a byte, the lowest first. */
public final class ByteWriter {
  public static final int PADDED_VARINT_BYTES = 4;

  private static final int MAX_VARINT_BYTES = 10;

  private byte[] bytes;
  private int length;

  public ByteWriter(int capacity) {
    bytes = new byte[capacity];
  }

  public static int varintBytes(long value) {
    return (70 - Long.numberOfLeadingZeros(value | 1)) / 7;
  }

  /** The bytes so far, not a copy: valid up to {@link #length()} and until the next write. */
  public byte[] array() {
    return bytes;
  }

  public int length() {
    return length;
  }

  public byte[] toArray() {
    return Arrays.copyOf(bytes, length);
  }

  /** Starts again, and gives back the memory that one large item took. */
  public void clear(int keepBytes) {
    length = 0;
    if (bytes.length > keepBytes) {
      bytes = new byte[keepBytes];
    }
  }

  /** Takes back everything after the first {@code newLength} bytes. */
  public void truncate(int newLength) {
    length = Objects.checkIndex(newLength, length + 1);
  }

  /** Adds {@code count} bytes for the caller to fill, and returns where they start. */
  public int extend(int count) {
    reserve(count);
    length += count;
    return length - count;
  }

  /** Makes sure that {@code count} more bytes fit without another allocation. */
  public void reserve(int count) {
    if (count > bytes.length - length) {
      // The slack lets a checksum follow a huge value without copying that value again.
      int needed = length + count + 2 * MAX_VARINT_BYTES;
      bytes = Arrays.copyOf(bytes, Math.max(needed, length + (length >> 1)));
    }
  }

  public void putByte(int value) {
    int at = extend(1);
    bytes[at] = (byte) value;
  }

  public void putInt(int value) {
    int at = extend(Integer.BYTES);
    Bytes.putInt(bytes, at, value);
  }

  public void putLong(long value) {
    int at = extend(Long.BYTES);
    Bytes.putLong(bytes, at, value);
  }

  public void putLongs(long[] values) {
    int at = extend(values.length * Long.BYTES);
    for (int i = 0; i < values.length; i++) {
      Bytes.putLong(bytes, at + i * Long.BYTES, values[i]);
    }
  }

  public void putUuid(UUID value) {
    putLong(value.getMostSignificantBits());
    putLong(value.getLeastSignificantBits());
  }

  public void putVarint(long value) {
    reserve(varintBytes(value));
    for (; (value & ~0x7FL) != 0; value >>>= 7) {
      bytes[length++] = (byte) (value | 0x80);
    }
    bytes[length++] = (byte) value;
  }

  /** Fills room that was left for a length below 256 MiB, which was not known at the time. */
  public void setPaddedVarint(int at, int value) {
    for (int i = 0; i < PADDED_VARINT_BYTES; i++, value >>>= 7) {
      bytes[at + i] = (byte) (i < PADDED_VARINT_BYTES - 1 ? value | 0x80 : value);
    }
  }

  public void put(byte[] source, int from, int count) {
    int at = extend(count);
    System.arraycopy(source, from, bytes, at, count);
  }

  public void put(byte[] source) {
    put(source, 0, source.length);
  }

  /** Writes the array's length as a varint, and then the array. */
  public void putSized(byte[] source) {
    putVarint(source.length);
    put(source);
  }
}
