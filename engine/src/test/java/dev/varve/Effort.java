package dev.varve;

import java.util.Locale;

/**
 * How hard the durability tests try: a seeded slice, or everything under the {@code long} profile.
 */
final class Effort {
  private static final boolean LONG = Boolean.getBoolean("varve.long");

  private static final boolean MUTATION = Boolean.getBoolean("varve.mutation");

  private Effort() {}

  /** Mutation testing runs each test hundreds of times, so it gets the least. */
  static int of(int least, int slice, int everything) {
    return MUTATION ? least : of(slice, everything);
  }

  static int of(int slice, int everything) {
    return LONG ? everything : slice;
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not worth a dependency.
  static void report(String format, Object... figures) {
    System.out.println("[figures] " + String.format(Locale.ROOT, format, figures));
  }
}
