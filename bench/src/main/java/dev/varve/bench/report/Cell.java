package dev.varve.bench.report;

import dev.varve.bench.harness.Measurement;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One cell of a {@link Grid}: a label, or a number with its error. NaN stands for "none". */
public record Cell(@Nullable String label, double value, double error, boolean isCount) {
  public static Cell text(String label) {
    return new Cell(label, Double.NaN, Double.NaN, false);
  }

  public static Cell number(double value) {
    return new Cell(null, value, Double.NaN, false);
  }

  public static Cell of(Measurement measurement) {
    return new Cell(null, measurement.score(), measurement.error(), measurement.isCount());
  }

  boolean isMeaningless() {
    return error > value && !isCount;
  }

  public String shown() {
    if (label != null) {
      return label;
    } else if (Double.isNaN(value)) {
      return "-";
    }
    double scale = isCount && error > value ? error : value;
    return format(value, scale)
        + (Double.isNaN(error) ? "" : " ± " + format(error, scale))
        + (isMeaningless() ? " (meaningless)" : "");
  }

  /** With as many decimals as give {@code scale} three digits, up to four. */
  static String format(double number, double scale) {
    boolean whole = scale == Math.rint(scale);
    int decimals = whole ? 0 : (int) Math.max(0, Math.min(4, 2 - Math.floor(Math.log10(scale))));
    return String.format(Locale.ROOT, "%,." + decimals + "f", number);
  }
}
