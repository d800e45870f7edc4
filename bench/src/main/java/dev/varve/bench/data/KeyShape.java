package dev.varve.bench.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URL;
import java.util.UUID;

/** Families of keys. In each, keys sort as their numbers do. */
public enum KeyShape {
  /** 16 decimal digits, as in RocksDB's own benchmark. */
  DIGITS("0000000000000000"),
  /** 60 bytes: a few thousand pages under each of many hosts. */
  URL("https://www.0000000-abcdef.example/abcdefg/00/abcde-000.html"),
  /** 36 bytes: evenly spread random identifiers in their usual text form. */
  UUID("00000000-0000-4000-8000-000000000000");

  private static final byte[] HEX = "0123456789abcdef".getBytes(UTF_8);

  private final String template;

  KeyShape(String template) {
    this.template = template;
  }

  /** An array for {@link #fill}. */
  public byte[] blank() {
    return template.getBytes(UTF_8);
  }

  /** Turns an array from {@link #blank} into key {@code number} of {@code count}. */
  void fill(byte[] key, int number, int count) {
    switch (this) {
      case DIGITS -> digits(key, 6, 16, number);
      case URL -> {
        digits(key, 12, 19, number / 10_000);
        letters(key, 20, 26, number / 10_000);
        letters(key, 35, 42, ~(number / 10_000));
        digits(key, 43, 45, number / 100 % 100);
        letters(key, 46, 51, number / 100);
        digits(key, 52, 55, number % 100);
      }
      case UUID -> {
        long step = (1L << 48) / count;
        long high = number * step + (Mix.of(number) >>> 1) % step;
        hex(key, 0, 8, high >>> 16);
        hex(key, 9, 13, high);
        hex(key, 15, 18, Mix.of(~number) >>> 52);
        hex(key, 20, 23, Mix.of(number) >>> 52);
        hex(key, 24, 36, Mix.of(~number));
      }
    }
  }

  private static void digits(byte[] key, int from, int to, int number) {
    for (int i = to - 1; i >= from; i--, number /= 10) {
      key[i] = (byte) ('0' + number % 10);
    }
  }

  private static void letters(byte[] key, int from, int to, int seed) {
    long bits = Mix.of(seed) >>> 1;
    for (int i = from; i < to; i++, bits /= 26) {
      key[i] = (byte) ('a' + bits % 26);
    }
  }

  private static void hex(byte[] key, int from, int to, long bits) {
    for (int i = to - 1; i >= from; i--, bits >>>= 4) {
      key[i] = HEX[(int) bits & 0xF];
    }
  }
}
