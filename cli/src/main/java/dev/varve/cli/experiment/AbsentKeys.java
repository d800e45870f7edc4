package dev.varve.cli.experiment;

import dev.varve.api.Entry;
import dev.varve.api.Explanation;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.api.Step;
import dev.varve.api.StoreAccess;
import dev.varve.api.StoreReader;
import dev.varve.api.Verdict;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.UserError;
import dev.varve.cli.store.OpenStore;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Real lookups of keys that are absent and lie between present ones, where only a filter can help.
 */
public final class AbsentKeys {
  private static final int MAX_SCANNED = 200_000;
  private static final int MAX_SAMPLE = 2_000;
  private static final int MAX_TRIES = 500_000;

  /** What the same absent keys cost with and without filters. */
  public record Comparison(
      int keys, long blocksWithFilters, long blocksWithout, double predictedBlocks) {}

  private final OpenStore store;
  private final StoreAccess keyspace;
  private final List<byte[]> sample = new ArrayList<>();

  public AbsentKeys(OpenStore store, StoreAccess keyspace) {
    this.store = store;
    this.keyspace = keyspace;
    store.inspector().quietly(keyspace, this::takeSample);
    UserError.check(
        !sample.isEmpty() && !store.db().tables().isEmpty(),
        "there are no tables with keys yet; fill the store and flush it first");
  }

  /** Takes a uniform sample of the first keys, by reservoir sampling. */
  private boolean takeSample(StoreReader reader) {
    Random random = new Random(1);
    try (Scan scan = reader.scan(KeyRange.all())) {
      Iterator<Entry> entries = scan.iterator();
      for (int seen = 0; seen < MAX_SCANNED && entries.hasNext(); seen++) {
        byte[] key = entries.next().key();
        int place = random.nextInt(seen + 1);
        if (seen < MAX_SAMPLE) {
          sample.add(place, key);
        } else if (place < MAX_SAMPLE) {
          sample.set(place, key);
        }
      }
    }
    return true;
  }

  private byte[] candidate(long index) {
    return AdjacentKey.of(sample.get((int) (index % sample.size())), index / sample.size());
  }

  /** Finds an absent key that a table's filter accepts. Each attempt searches other candidates. */
  public byte[] falsePositive(int attempt) {
    int tries = MAX_TRIES / Math.max(1, store.db().stats().sortedRuns());
    return store
        .inspector()
        .quietly(
            keyspace,
            reader ->
                lookups(reader, (long) attempt * MAX_SAMPLE, tries)
                    .filter(
                        lookup ->
                            lookup.steps().stream()
                                .anyMatch(
                                    step ->
                                        step instanceof Step.InTable
                                            && step.verdict() == Verdict.FALSE_POSITIVE))
                    .findFirst())
        .orElseThrow(
            () ->
                new UserError(
                    Screen.format(
                        "no filter let any of %,d absent keys through in vain; the filters are off, or very good",
                        tries)))
        .key();
  }

  /** Unlike the other lookups here, these count in the statistics and towards compaction. */
  public void get(long count) {
    for (long index = 0; index < count; index++) {
      UserError.checkNotInterrupted();
      keyspace.get(candidate(index));
    }
  }

  public Comparison compare(int count) {
    return store.inspector().quietly(keyspace, reader -> compare(reader, count));
  }

  private Comparison compare(StoreReader reader, int count) {
    int keys = 0;
    long with = 0;
    long without = 0;

    double expected = 0;
    for (Iterator<Explanation> all = lookups(reader, 0, count).iterator(); all.hasNext(); keys++) {
      Explanation lookup = all.next();
      with += lookup.blocksRead();
      without += reader.withoutFilters().explain(lookup.key()).blocksRead();
      for (Step step : lookup.steps()) {
        if (step instanceof Step.InTable in && step.verdict() != Verdict.OUT_OF_RANGE) {
          expected += in.table().predictedRate();
        }
      }
    }
    return new Comparison(keys, with, without, expected);
  }

  /** Looks up candidates, and skips any that turns out to have a value or a tombstone. */
  private Stream<Explanation> lookups(StoreReader reader, long from, int count) {
    return LongStream.range(from, from + count)
        .mapToObj(index -> reader.explain(candidate(index)))
        .filter(lookup -> lookup.steps().stream().noneMatch(step -> step.verdict().endsLookup()));
  }
}
