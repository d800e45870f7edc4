package dev.varve.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Random keys and values of the shapes that break things. */
public final class Samples {
  private static final byte[] AWKWARD = {0, 1, 'a', 0x7F, (byte) 0x80, (byte) 0xFE, (byte) 0xFF};

  private Samples() {}

  /** From a small alphabet, so that keys repeat, extend each other and share long prefixes. */
  public static byte[] key(Random random) {
    int prefix = new int[] {0, 0, 6, 7, 8, 30}[random.nextInt(6)];
    byte[] key = new byte[prefix + random.nextInt(5)];
    Arrays.fill(key, 0, prefix, AWKWARD[3 * random.nextInt(3)]);
    for (int i = prefix; i < key.length; i++) {
      key[i] = AWKWARD[random.nextInt(AWKWARD.length)];
    }
    return key;
  }

  /** Often empty or short, sometimes several blocks long; compressible half of the time. */
  public static byte[] value(Random random) {
    int limit = random.nextInt(100) == 0 ? 12_000 : random.nextInt(4) == 0 ? 2 : 120;
    byte[] value = new byte[random.nextInt(limit)];
    random.nextBytes(value);
    if (random.nextBoolean()) {
      Arrays.fill(value, Math.min(4, value.length), value.length, (byte) 'v');
    }
    return value;
  }

  /** A line of JSON that has much in common with the others, and little with itself. */
  public static byte[] record(Random random) {
    return utf8(
        """
      {"order":%d,"status":"%s","shipping":{"carrier":"Postal Union Express","tracking":"%x"},\
      "currency":"EUR","warehouse":"north-%d","notes":"leave with a neighbour if nobody answers",\
      "items":[{"catalogue":"kitchen/utensils","quantity":%d,"giftWrapped":false}],"version":3,\
      "audit":{"createdBy":"checkout-service","reviewedAt":null,"flags":["verified","paid"]}}"""
            .formatted(
                random.nextInt(1 << 20),
                random.nextBoolean() ? "dispatched" : "pending",
                random.nextLong(),
                random.nextInt(9),
                random.nextInt(99)));
  }

  /** Puts and deletions in the order in which they were written, numbered from 1. */
  public static List<KeyVersion> history(Random random, int length) {
    List<KeyVersion> history = new ArrayList<>();
    byte[] key = key(random);
    for (int sequence = 1; sequence <= length; sequence++) {
      key = random.nextInt(4) == 0 ? key : key(random);
      history.add(
          random.nextInt(5) == 0
              ? KeyVersion.delete(key, sequence)
              : KeyVersion.put(key, sequence, value(random)));
    }
    return history;
  }

  public static byte[] utf8(String text) {
    return text.getBytes(UTF_8);
  }
}
