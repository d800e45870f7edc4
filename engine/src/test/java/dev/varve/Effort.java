package dev.varve;

import java.util.Locale;

/**
 * How hard the durability tests try: a seeded slice, or everything under the {@code long} profile.
 */
final class Effort {
  private static final boolean LONG = Boolean.getBoolean("varve.long");

  private Effort() {}

  static int of(int slice, int everything) {
    return LONG ? everything : slice;
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not worth a dependency.
  static void report(String format, Object... figures) {
    System.out.println("[figures] " + String.format(Locale.ROOT, format, figures));
  }
}
