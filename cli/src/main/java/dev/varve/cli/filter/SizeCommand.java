package dev.varve.cli.filter;

import static java.util.Objects.requireNonNull;

import dev.varve.cli.io.Quantities;
import dev.varve.cli.io.UserError;
import dev.varve.filter.FilterType;
import dev.varve.filter.Sizing;
import dev.varve.util.Printable;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Prints a {@link Sizing} for each kind of filter. */
@Command(
    name = "size",
    description =
        "From any two of keys, rate and memory, work out the third for each kind of filter.",
    sortOptions = false,
    footer = {
      "%nExamples:",
      "  varve filter size --keys 1e9 --rate 0.1%%",
      "  varve filter size --keys 50M --memory 64MiB"
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class SizeCommand implements Runnable {
  private static final String ROW = "%-10s %21s %12s %9s %7s %10s%n";

  @Spec private CommandSpec spec;

  @Option(
      names = "--keys",
      paramLabel = "N",
      converter = Quantities.Count.class,
      description = "How many keys, as in 1e9 or 20M.")
  private @Nullable Long keys;

  @Option(
      names = "--rate",
      paramLabel = "RATE",
      converter = Quantities.Rate.class,
      description = "False positives, as in 0.1%% or 0.001.")
  private @Nullable Double rate;

  @Option(
      names = "--memory",
      paramLabel = "SIZE",
      converter = Quantities.Size.class,
      description = "As in 500MB or 2GiB.")
  private @Nullable Long bytes;

  @Override
  public void run() {
    UserError.check(
        Stream.of(keys, rate, bytes).filter(Objects::nonNull).count() == 2,
        "give exactly two of --keys, --rate and --memory");
    StringBuilder table =
        new StringBuilder(
            String.format(ROW, "kind", "keys", "rate", "bits/key", "hashes", "memory"));
    for (FilterType type : FilterType.values()) {
      table.append(
          size(type)
              .map(SizeCommand::row)
              .orElse(String.format("%-10s does not fit%n", FilterCommand.nameOf(type))));
    }
    spec.commandLine().getOut().printf("%s", table);
  }

  private Optional<Sizing> size(FilterType type) {
    if (bytes == null) {
      return Optional.of(Sizing.ofKeysAndRate(type, requireNonNull(keys), requireNonNull(rate)));
    }
    return keys != null
        ? Sizing.ofKeysAndBits(type, keys, 8 * bytes)
        : Sizing.ofRateAndBits(type, requireNonNull(rate), 8 * bytes);
  }

  private static String row(Sizing sizing) {
    return String.format(
        ROW,
        FilterCommand.nameOf(sizing.type()),
        String.format(Locale.ROOT, "%,d", sizing.keys()),
        Printable.percent(sizing.rate()),
        String.format(Locale.ROOT, "%.1f", sizing.bitsPerKey()),
        sizing.hashes(),
        Quantities.decimalSize(sizing.bytes()));
  }
}
