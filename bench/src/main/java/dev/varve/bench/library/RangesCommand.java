package dev.varve.bench.library;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.api.KeyRange;
import dev.varve.base.Keys;
import dev.varve.bench.harness.Harness;
import dev.varve.bench.harness.Pace;
import dev.varve.bench.harness.Proportion;
import dev.varve.bench.report.Cell;
import dev.varve.bench.report.Grid;
import dev.varve.bench.report.Report;
import dev.varve.bench.report.ResultDirectory;
import dev.varve.cli.io.KeyLines;
import dev.varve.cli.io.ScratchDirectory;
import dev.varve.cli.io.UserError;
import dev.varve.filter.RangeFilter;
import dev.varve.util.Printable;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.NavigableSet;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Counts how many empty ranges get through a range filter. The tables have the same filter. */
@Command(
    name = "ranges",
    description = "Count the false positives of the range filter, on many kinds of key.",
    sortOptions = false,
    footer = {"%nExample:", "  varve bench ranges --bits 10,16 --keys words.txt"})
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class RangesCommand implements Runnable {
  private static final int LEFT_OUT_ONE_IN = 10;
  private static final int EVENTS_PER_ID = 10;
  private static final long MONTH_MILLIS = 30 * 86_400_000L;
  private static final long MINUTE_MILLIS = 60_000;

  /** How far after a key the paper's correlated ranges start, at its degree of 0.8. */
  private static final int CORRELATED_DISTANCE = 64;

  @Spec private CommandSpec spec;

  @Option(
      names = "--bits",
      split = ",",
      paramLabel = "N",
      defaultValue = "10,16",
      description = "Bits per key. Default: ${DEFAULT-VALUE}.")
  private List<Double> bits;

  @Option(
      names = "--entries",
      paramLabel = "N",
      description = "Keys to generate of each kind. Default: ${DEFAULT-VALUE}.")
  private int entries = 1_000_000;

  @Option(
      names = "--keys",
      paramLabel = "FILE",
      description = "Also these keys, one a line in UTF-8. May be repeated.")
  private List<Path> files = List.of();

  @Mixin private Pace pace;

  private final SplittableRandom random = new SplittableRandom(1);
  private final Grid grid =
      new Grid(
          List.of(
              "keys", "ranges", "bits/key", "empty", "rate %", "predicted %", "Grafite's bound %"));

  @Override
  public void run() {
    UserError.check(
        entries >= 1000 && entries <= 100_000_000, "--entries must be from 1000 to 100000000");
    bits.forEach(RangeFilter::builder);
    List<String> method = new ArrayList<>();
    method.add(String.format(Locale.ROOT, "%,d keys of each generated kind.", entries));
    method.add(
        "A tenth of the keys are left out, and each gives a range. Only the empty ranges count; every other one was checked to get a maybe.");
    method.add(
        "The 64-bit rows follow Costa, Ferragina and Vinciguerra (2024). An uncorrelated range starts anywhere, and a correlated one at most 64 after a key. Their Grafite lets at most length / 2^(bits - 2) of either through.");
    List<List<byte[]>> read = new ArrayList<>();
    for (Path file : files) {
      read.add(KeyLines.read(file, UTF_8, spec.commandLine().getErr()));
      method.add("File " + read.size() + ": " + Printable.of(file.toString().getBytes(UTF_8)));
    }
    try (ScratchDirectory scratch = pace.begin()) {
      Harness harness = new Harness(pace, scratch.path(), spec.commandLine().getErr());
      new ResultDirectory(
              spec,
              pace.out(),
              harness,
              () -> new Report("Empty ranges that get through", method, grid, List.of()))
          .record(
              () -> {
                measureGenerated();
                for (int i = 0; i < read.size(); i++) {
                  measure("file " + (i + 1), "a key as a prefix", read.get(i), KeyRange::prefix);
                }
                measureUniformLongs();
              });
    }
  }

  private void measureGenerated() {
    measure(
        "16 random bytes",
        "a prefix of 6",
        generate(() -> pair(random.nextLong(), random.nextLong())),
        prefixOf(6));
    measure(
        "UUIDs as text",
        "a prefix of 8",
        generate(() -> utf8(new UUID(random.nextLong(), random.nextLong()))),
        prefixOf(8));
    measure(
        "decimal ids, sparse",
        "a prefix of 10",
        generate(() -> utf8(100_000_000_000L + random.nextLong(900_000_000_000L))),
        prefixOf(10));
    measure(
        "decimal ids, one in 100",
        "a key as a prefix",
        generate(() -> utf8(random.nextLong(100L * entries))),
        KeyRange::prefix);
    int ids = entries / EVENTS_PER_ID;
    measureEvents("a serial id and a time", () -> random.nextInt(ids));
    long[] randomIds = random.longs(ids).toArray();
    measureEvents("a random id and a time", () -> randomIds[random.nextInt(ids)]);
  }

  private void measureEvents(String name, LongSupplier ids) {
    measure(
        name,
        "a minute of one id",
        generate(() -> pair(ids.getAsLong(), 1_700_000_000_000L + random.nextLong(MONTH_MILLIS))),
        key -> {
          ByteBuffer parts = ByteBuffer.wrap(key);
          return KeyRange.between(key, pair(parts.getLong(), parts.getLong() + MINUTE_MILLIS));
        });
  }

  private List<byte[]> generate(Supplier<byte[]> keys) {
    return Stream.generate(keys).limit(entries).toList();
  }

  private static byte[] pair(long first, long second) {
    return ByteBuffer.allocate(2 * Long.BYTES).putLong(first).putLong(second).array();
  }

  private static byte[] utf8(Object value) {
    return value.toString().getBytes(UTF_8);
  }

  private static Function<byte[], KeyRange> prefixOf(int length) {
    return key -> KeyRange.prefix(Arrays.copyOf(key, length));
  }

  private void measure(
      String name, String ranges, List<byte[]> all, Function<byte[], KeyRange> rangeOf) {
    NavigableSet<byte[]> keys = new TreeSet<>(Keys::compare);
    List<KeyRange> asked = new ArrayList<>();
    for (byte[] key : all) {
      KeyRange range = random.nextInt(LEFT_OUT_ONE_IN) == 0 ? rangeOf.apply(key) : KeyRange.all();
      if (range.end() == null) {
        keys.add(key);
      } else {
        asked.add(range);
      }
    }
    for (double each : bits) {
      RangeFilter.Builder builder = RangeFilter.builder(each);
      keys.forEach(builder::add);
      RangeFilter filter = builder.build();
      Tally tally = new Tally();
      for (KeyRange range : asked) {
        byte[] next = keys.ceiling(range.start());
        tally.add(
            next != null && range.contains(next),
            filter.mightContain(range.start(), requireNonNull(range.end())));
      }
      addRow(name, ranges, filter, keys.size(), tally, Double.NaN);
    }
  }

  private void measureUniformLongs() {
    long[] keys =
        random.longs(entries, Long.MIN_VALUE, Long.MAX_VALUE - (1 << 20)).sorted().toArray();
    for (double each : bits) {
      RangeFilter.Builder builder = RangeFilter.builder(each);
      Arrays.stream(keys).forEach(builder::add);
      RangeFilter filter = builder.build();
      for (boolean correlated : new boolean[] {false, true}) {
        for (int length : new int[] {1, 32, 1024}) {
          Tally tally = new Tally();
          for (int i = 0; i < entries; i++) {
            long first =
                correlated
                    ? keys[random.nextInt(keys.length)] + random.nextInt(CORRELATED_DISTANCE + 1)
                    : random.nextLong(Long.MIN_VALUE, Long.MAX_VALUE - length);
            long last = first + length - 1;
            int found = Arrays.binarySearch(keys, first);
            tally.add(
                found >= 0 || (~found < keys.length && keys[~found] <= last),
                filter.mightContainBetween(first, last));
          }
          addRow(
              "uniform, 64 bits",
              (correlated ? "correlated, " : "uncorrelated, ") + length + " long",
              filter,
              keys.length,
              tally,
              Math.min(1, length / Math.pow(2, each - 2)));
        }
      }
    }
  }

  private static final class Tally {
    long empty;
    long passed;

    void add(boolean hasKey, boolean saidMaybe) {
      if (hasKey && !saidMaybe) {
        throw new IllegalStateException("the filter denied a range that has a key");
      }
      empty += hasKey ? 0 : 1;
      passed += saidMaybe && !hasKey ? 1 : 0;
    }
  }

  private void addRow(
      String keys, String ranges, RangeFilter filter, int count, Tally tally, double bound) {
    grid.add(
        List.of(
            Cell.text(keys),
            Cell.text(ranges),
            Cell.number((double) filter.bits() / count),
            Cell.number((double) tally.empty),
            Cell.of(new Proportion(tally.passed, tally.empty, 1).asMeasurement().times(100)),
            Cell.number(100 * filter.predictedRate()),
            Cell.number(100 * bound)));
  }
}
