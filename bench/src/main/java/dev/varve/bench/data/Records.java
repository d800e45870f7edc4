package dev.varve.bench.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.base.Limits;
import dev.varve.cli.io.TextFile;
import dev.varve.cli.io.UserError;
import dev.varve.util.Bytes;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A user's own entries, from a text file with a key, a tab and a value on each line. */
public final class Records {
  private final byte[][] keys;
  private final byte[][] values;

  /** Each value's length and last bytes, side by side, so that a check costs one cache miss. */
  private final long[] marks;

  private Records(NavigableMap<byte[], byte[]> entries) {
    keys = entries.keySet().toArray(byte[][]::new);
    values = entries.values().toArray(byte[][]::new);
    marks = Arrays.stream(values).mapToLong(Records::markOf).toArray();
  }

  /** Of two lines with one key, the later counts. */
  public static Records read(Path file, Charset encoding) {
    NavigableMap<byte[], byte[]> entries = new TreeMap<>(Arrays::compareUnsigned);
    try (TextFile text = new TextFile(file, encoding)) {
      text.forEachLine(
          (line, number) -> {
            int tab = line.indexOf('\t');
            if (tab < 0) {
              throw text.error(number, "there is no tab between a key and its value");
            }
            byte[] key = line.substring(0, tab).getBytes(UTF_8);
            byte[] value = line.substring(tab + 1).getBytes(UTF_8);
            Limits.checkKey(key);
            Limits.check("value", value.length, Limits.VALUE_BYTES);
            entries.put(key, value);
          });
    }
    UserError.check(
        !entries.isEmpty(),
        file + " has no records: each line should have a key, a tab and a value");
    return new Records(entries);
  }

  private static long markOf(byte[] value) {
    return value.length < Long.BYTES
        ? Arrays.hashCode(value)
        : value.length * 31L + Bytes.getLong(value, value.length - Long.BYTES);
  }

  /** They are numbered from 0, in order of key. */
  public int count() {
    return keys.length;
  }

  public byte[] key(int record) {
    return keys[record];
  }

  public byte[] value(int record) {
    return values[record];
  }

  public long bytes() {
    return Stream.of(keys, values).flatMap(Arrays::stream).mapToLong(bytes -> bytes.length).sum();
  }

  /** A quick check, for a timed read. */
  public byte[] checked(int record, byte @Nullable [] value) {
    if (value == null || markOf(value) != marks[record]) {
      throw new IllegalStateException("a wrong value for record " + record);
    }
    return value;
  }
}
