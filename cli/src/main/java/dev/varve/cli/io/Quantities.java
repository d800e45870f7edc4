package dev.varve.cli.io;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Counts, rates, sizes and times as people type them. */
public final class Quantities {
  private static final Pattern NUMBER_AND_UNIT =
      Pattern.compile("(\\d*\\.?\\d+(?:e[+-]?\\d{1,2})?) ?([a-z%]*)");

  private Quantities() {}

  private static BigDecimal parse(String text, Map<String, Number> units, String examples) {
    Matcher match = NUMBER_AND_UNIT.matcher(text.strip().replace("_", "").toLowerCase(Locale.ROOT));
    Number unit = match.matches() ? units.get(match.group(2)) : null;
    if (unit == null) {
      throw new TypeConversionException("'" + text + "' should look like " + examples);
    }
    return new BigDecimal(match.group(1)).multiply(new BigDecimal(unit.toString()));
  }

  private static long whole(BigDecimal number, String text) {
    if (number.compareTo(BigDecimal.ONE) < 0 || number.compareTo(BigDecimal.TEN.pow(15)) > 0) {
      throw new TypeConversionException("'" + text + "' is too small or too large");
    }
    return number.longValue();
  }

  public static final class Count implements ITypeConverter<Long> {
    public Count() {}

    @Override
    public Long convert(String text) {
      return whole(
          parse(text, Map.of("", 1, "k", 1e3, "m", 1e6, "b", 1e9), "5000, 1e9 or 20M"), text);
    }
  }

  public static final class Rate implements ITypeConverter<Double> {
    public Rate() {}

    @Override
    public Double convert(String text) {
      return parse(text, Map.of("", 1, "%", 0.01), "0.1% or 0.001").doubleValue();
    }
  }

  public static final class Size implements ITypeConverter<Long> {
    public Size() {}

    @Override
    public Long convert(String text) {
      Map<String, Number> units =
          Map.of(
              "", 1, "b", 1, "kb", 1e3, "mb", 1e6, "gb", 1e9, "tb", 1e12, "kib", 1L << 10, "mib",
              1L << 20, "gib", 1L << 30, "tib", 1L << 40);
      return whole(parse(text, units, "500MB or 2GiB"), text);
    }
  }

  public static final class Time implements ITypeConverter<Duration> {
    public Time() {}

    @Override
    public Duration convert(String text) {
      Map<String, Number> millis =
          Map.of("ms", 1, "s", 1000, "m", 60_000, "h", 3_600_000, "d", 86_400_000);
      return Duration.ofMillis(whole(parse(text, millis, "90s, 30m, 12h or 7d"), text));
    }
  }

  /** In powers of 1000, as sizing tables have it. */
  public static String decimalSize(long bytes) {
    int unit = Math.min(5, (int) Math.log10(Math.max(1.0, (double) bytes)) / 3);
    return unit == 0
        ? bytes + " B"
        : String.format(
            Locale.ROOT, "%.1f %cB", bytes / Math.pow(1000, unit), "kMGTP".charAt(unit - 1));
  }
}
