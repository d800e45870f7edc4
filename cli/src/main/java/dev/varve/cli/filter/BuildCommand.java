package dev.varve.cli.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.cli.io.KeyLines;
import dev.varve.cli.io.Quantities;
import dev.varve.cli.io.TextFile;
import dev.varve.cli.io.UserError;
import dev.varve.filter.BinaryFuseFilter;
import dev.varve.filter.BlockedBloomFilter;
import dev.varve.filter.BloomFilter;
import dev.varve.filter.CountingBloomFilter;
import dev.varve.filter.CuckooFilter;
import dev.varve.filter.Filter;
import dev.varve.filter.FilterType;
import dev.varve.filter.MutableFilter;
import dev.varve.filter.RibbonFilter;
import dev.varve.filter.ScalableBloomFilter;
import dev.varve.filter.SectorizedBloomFilter;
import dev.varve.filter.Sizing;
import dev.varve.filter.kernel.KeyHash;
import dev.varve.util.Printable;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Builds a filter file from keys. */
@Command(
    name = "build",
    description = "Build a filter from keys, one a line.",
    sortOptions = false,
    footer = {
      "%nExamples:",
      "  varve filter build words.filter words.txt",
      "  cut -f1 log.tsv | varve filter build seen.filter --kind ribbon --rate 0.1%%"
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class BuildCommand implements Runnable {
  @Spec private CommandSpec spec;

  @Parameters(
      index = "0",
      paramLabel = "FILTER",
      description = "The file to write. It may replace only another filter.")
  private Path target;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "KEYS_FILE",
      description = "Default: standard input.")
  private Path keysFile = TextFile.STANDARD_INPUT;

  @Option(
      names = "--kind",
      paramLabel = "KIND",
      description =
          "bloom (the default), blocked, sectorized, counting, scalable, cuckoo, ribbon or fuse.")
  private FilterType type = FilterType.BLOOM;

  @Option(
      names = "--rate",
      paramLabel = "RATE",
      converter = Quantities.Rate.class,
      description = "False positives. Default: 1%%.")
  private double rate = 0.01;

  @Option(
      names = "--keys",
      paramLabel = "N",
      converter = Quantities.Count.class,
      description =
          "Size it for this many keys. Default: those that are read, which takes 16 bytes of memory for each.")
  private @Nullable Long capacity;

  @Option(names = "--encoding", paramLabel = "NAME", description = "Of the keys. Default: UTF-8.")
  private Charset encoding = UTF_8;

  @Override
  public void run() {
    UserError.check(
        capacity == null
            || (type != FilterType.RIBBON
                && type != FilterType.SCALABLE
                && type != FilterType.FUSE),
        "a " + FilterCommand.nameOf(type) + " filter sizes itself, so --keys does not apply");
    Sizing.ofKeysAndRate(type, 1, rate); // Refuses a senseless rate before any key is read.
    FilterFiles.checkReplaceable(target);
    AtomicLong lines = new AtomicLong();
    Filter filter =
        build(
            sink ->
                lines.set(
                    KeyLines.forEach(
                        keysFile,
                        encoding,
                        spec.commandLine().getErr(),
                        key -> sink.accept(Filter.hash(key)))));
    UserError.check(lines.get() > 0, "there are no keys: the input should have one on each line");
    double reached = filter.currentRate();
    UserError.check(
        capacity == null || lines.get() <= capacity || reached <= 1.5 * rate,
        "the input has far more keys than --keys, which would make the rate "
            + Printable.percent(reached));
    FilterFiles.write(filter, target);
    spec.commandLine()
        .getErr()
        .printf(
            Locale.ROOT,
            "%,d keys read; wrote a %s filter of %s with a rate of %s%n",
            lines.get(),
            FilterCommand.nameOf(type),
            Quantities.decimalSize((filter.bits() + 7) / 8),
            Printable.percent(reached));
  }

  private Filter build(Consumer<LongConsumer> hashes) {
    if (type == FilterType.RIBBON) {
      RibbonFilter.Builder builder = RibbonFilter.builder(rate);
      hashes.accept(builder::addHash);
      return builder.build();
    }
    if (type == FilterType.FUSE) {
      BinaryFuseFilter.Builder builder = BinaryFuseFilter.builder(rate);
      hashes.accept(builder::addHash);
      return builder.build();
    }
    // Counting and cuckoo filters store a repeated key again, so duplicates are removed below.
    if (type == FilterType.SCALABLE
        || (capacity != null
            && (type == FilterType.BLOOM
                || type == FilterType.BLOCKED
                || type == FilterType.SECTORIZED))) {
      MutableFilter filter = empty(capacity != null ? capacity : 1);
      hashes.accept(filter::addHash);
      return filter;
    }
    LongStream.Builder all = LongStream.builder();
    hashes.accept(all);
    long[] distinct = KeyHash.distinct(all.build().toArray());
    MutableFilter filter = empty(capacity != null ? capacity : Math.max(1, distinct.length));
    Arrays.stream(distinct).forEach(filter::addHash);
    return filter;
  }

  private MutableFilter empty(long keys) {
    return switch (type) {
      case BLOOM -> BloomFilter.forKeys(keys, rate);
      case BLOCKED -> BlockedBloomFilter.forKeys(keys, rate);
      case SECTORIZED -> SectorizedBloomFilter.forKeys(keys, rate);
      case COUNTING -> CountingBloomFilter.forKeys(keys, rate);
      case SCALABLE -> ScalableBloomFilter.withRate(rate);
      case CUCKOO -> CuckooFilter.forKeys(keys, rate);
      case RIBBON, FUSE -> throw new IllegalStateException("a " + type + " filter is built whole");
    };
  }
}
