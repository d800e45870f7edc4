package dev.varve.bench.data;

import dev.varve.util.Bytes;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Entries numbered from 0. Between each two keys lies an absent one of the same shape, so that a
 * lookup of it gets past the key ranges and reaches the filters. A value is random bytes said
 * twice, which compresses to half.
 */
public record Dataset(KeyShape shape, int entries, int valueBytes) {
  public static final int MIN_VALUE_BYTES = 16;

  public static Dataset parse(String text) {
    String[] parts = text.split("/", -1);
    return new Dataset(
        KeyShape.valueOf(parts[0]), Integer.parseInt(parts[1]), Integer.parseInt(parts[2]));
  }

  /** The form that {@link #parse} takes. */
  public String asParameter() {
    return shape + "/" + entries + "/" + valueBytes;
  }

  public long bytes() {
    return (long) entries * (shape.blank().length + valueBytes);
  }

  /** Fills an array from {@link KeyShape#blank}, and returns it. */
  public byte[] key(int entry, byte[] key) {
    shape.fill(key, 2 * entry, 2 * entries);
    return key;
  }

  /** The absent key that follows the entry's. */
  public byte[] absentKey(int entry, byte[] key) {
    shape.fill(key, 2 * entry + 1, 2 * entries);
    return key;
  }

  /** Fills an array of {@link #valueBytes}, and returns it. */
  public static byte[] value(int entry, byte[] value) {
    int half = (value.length + 1) / 2;
    for (int at = 0; at < half; at += Long.BYTES) {
      Bytes.putLong(value, at, word(entry, at));
    }
    System.arraycopy(value, 0, value, half, value.length - half);
    return value;
  }

  /** The same, but with a second half that no compressor knows for a copy of the first. */
  public static byte[] incompressibleValue(int entry, byte[] value) {
    value(entry, value);
    for (int at = (value.length + 1) / 2 + Long.BYTES;
        at + Long.BYTES <= value.length;
        at += Long.BYTES) {
      Bytes.putLong(value, at, Long.reverse(Bytes.getLong(value, at)));
    }
    return value;
  }

  public Dataset withEntries(long count) {
    return new Dataset(
        shape, (int) Math.max(1, Math.min(count, Integer.MAX_VALUE / 4)), valueBytes);
  }

  private static long word(int entry, int at) {
    return Mix.of((long) entry << 32 | at);
  }

  /** Checks the length and the start of both halves: enough to tell any two values apart. */
  public byte[] checked(int entry, byte @Nullable [] value) {
    long first = word(entry, 0);
    if (value == null
        || value.length != valueBytes
        || Bytes.getLong(value, 0) != first
        || Bytes.getLong(value, (valueBytes + 1) / 2) != first) {
      throw new IllegalStateException("a wrong value for entry " + entry);
    }
    return value;
  }

  public static void checkAbsent(byte @Nullable [] value) {
    if (value != null) {
      throw new IllegalStateException("a value for an absent key");
    }
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "%,d entries, %d-byte %s keys, %d-byte half-compressible values",
        entries,
        shape.blank().length,
        shape.name().toLowerCase(Locale.ROOT),
        valueBytes);
  }
}
