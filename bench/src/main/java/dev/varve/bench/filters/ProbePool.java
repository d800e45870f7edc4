package dev.varve.bench.filters;

import static java.util.Objects.requireNonNull;

import dev.varve.cli.experiment.AdjacentKey;
import dev.varve.cli.io.UserError;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Present and absent keys to draw from, in random order. */
record ProbePool(List<Probe> present, List<Probe> absent, long entries) {
  private static final int MAX_PROBES = 1_000_000;

  /** From the user's probes, or else from a sample of the keys and a neighbour of each. */
  static ProbePool of(Source source, @Nullable List<byte[]> userProbes) {
    Random random = new Random(1);
    List<byte[]> sample = new ArrayList<>();
    AtomicLong entries = new AtomicLong();
    source.forEach(
        (key, value) -> {
          long slot = random.nextLong(entries.incrementAndGet());
          if (sample.size() < MAX_PROBES) {
            sample.add(key);
          } else if (slot < MAX_PROBES) {
            sample.set((int) slot, key);
          }
        });
    UserError.check(entries.get() > 0, "the store has no entries");
    List<byte[]> keys = new ArrayList<>(userProbes != null ? userProbes : sample);
    if (userProbes == null) {
      sample.forEach(key -> keys.add(AdjacentKey.of(key)));
    }
    Collections.shuffle(keys, random);
    Map<Boolean, List<Probe>> split =
        keys.stream()
            .map(key -> Probe.of(key, source.get(key)))
            .collect(Collectors.partitioningBy(Probe::isPresent));
    return new ProbePool(
        requireNonNull(split.get(true)), requireNonNull(split.get(false)), entries.get());
  }

  double absentPercent() {
    return 100.0 * absent.size() / (present.size() + absent.size());
  }

  void checkCanMix(double percent) {
    UserError.check(percent >= 0 && percent <= 100, "--absent takes percentages from 0 to 100");
    UserError.check(
        percent == 0 || !absent.isEmpty(), "no probe is absent, so --absent can only be 0");
    UserError.check(
        percent == 100 || !present.isEmpty(), "no probe is present, so --absent can only be 100");
  }

  /** Probes of which that share is absent. Some repeat if there are too few of one kind. */
  List<Probe> mix(double percent) {
    int count = Math.max(1000, Math.min(MAX_PROBES, present.size() + absent.size()));
    long absentCount = Math.round(count * percent / 100);
    List<Probe> mixed = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      List<Probe> kind = i < absentCount ? absent : present;
      mixed.add(kind.get(i % kind.size()));
    }
    Collections.shuffle(mixed, new Random(2));
    return mixed;
  }
}
