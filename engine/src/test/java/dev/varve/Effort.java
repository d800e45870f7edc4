package dev.varve;

import java.util.Locale;

/**
 * How hard the tests try. A plain build and mutation testing run the quick tier, and the profiles
 * {@code full} and {@code long} choose the other two.
 */
final class Effort {
  private static final String TIER = System.getProperty("varve.effort", "quick");

  static final boolean QUICK = TIER.equals("quick");

  private Effort() {}

  static int of(int quick, int full, int longest) {
    return switch (TIER) {
      case "quick" -> quick;
      case "full" -> full;
      case "long" -> longest;
      default -> throw new IllegalArgumentException("varve.effort is quick, full or long: " + TIER);
    };
  }

  static int of(int quickAndFull, int longest) {
    return of(quickAndFull, quickAndFull, longest);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not worth a dependency.
  static void report(String format, Object... figures) {
    System.out.println("[figures] " + String.format(Locale.ROOT, format, figures));
  }
}
