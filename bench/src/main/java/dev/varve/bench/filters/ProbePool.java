package dev.varve.bench.filters;

import dev.varve.cli.experiment.AdjacentKey;
import dev.varve.cli.io.UserError;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Present and absent keys to draw from, in random order. */
record ProbePool(List<Probe> present, List<Probe> absent, long entries) {
  private static final int MAX_PROBES = 1_000_000;

  /**
   * From the user's probes, or else from a sample of the keys and a neighbour of each.
   *
   * @param prefixBytes if it is not 0, the probes are the absent prefixes of this length
   * @param scans whether they are prefixes, of that length or else whole
   */
  static ProbePool of(
      Source source, @Nullable List<byte[]> userProbes, int prefixBytes, boolean scans, long seed) {
    Random random = new Random(seed);
    List<Source.Key> sample = new ArrayList<>();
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
    UserError.check(entries.get() > 0, "the store has no entries in any keyspace");
    Stream<Source.Key> keys;
    if (userProbes != null) {
      keys =
          userProbes.stream()
              .map(key -> inItsKeyspace(key, source, sample.get(random.nextInt(sample.size()))));
    } else if (prefixBytes > 0) {
      keys =
          sample.stream()
              .filter(key -> key.bytes().length >= prefixBytes)
              .map(
                  key -> {
                    byte[] neighbour = Arrays.copyOf(key.bytes(), prefixBytes);
                    neighbour[prefixBytes - 1] = (byte) random.nextInt();
                    return new Source.Key(key.keyspace(), neighbour);
                  });
    } else {
      keys =
          sample.stream()
              .flatMap(
                  key ->
                      Stream.of(
                          key,
                          new Source.Key(
                              key.keyspace(),
                              AdjacentKey.of(key.bytes(), random.nextInt(1, 1000)))));
    }
    if (prefixBytes > 0) {
      keys =
          keys.filter(key -> key.bytes().length >= prefixBytes)
              .map(key -> new Source.Key(key.keyspace(), Arrays.copyOf(key.bytes(), prefixBytes)));
    }
    if (scans) {
      keys = keys.filter(prefix -> !source.hasPrefix(prefix));
    }
    List<Probe> probes =
        keys.map(key -> Probe.of(key.keyspace(), key.bytes(), source.get(key)))
            .collect(Collectors.toCollection(ArrayList::new));
    UserError.check(
        !probes.isEmpty(),
        "no key or probe gives an absent prefix"
            + (prefixBytes > 0 ? " of " + prefixBytes + " bytes" : ""));
    Collections.shuffle(probes, random);
    return new ProbePool(
        probes.stream().filter(Probe::isPresent).toList(),
        probes.stream().filter(probe -> !probe.isPresent()).toList(),
        entries.get());
  }

  /** The first keyspace that has the key. An absent one goes to that of a random entry. */
  private static Source.Key inItsKeyspace(byte[] key, Source source, Source.Key randomEntry) {
    return IntStream.range(0, source.keyspaces())
        .mapToObj(keyspace -> new Source.Key(keyspace, key))
        .filter(each -> source.get(each) != null)
        .findFirst()
        .orElse(new Source.Key(randomEntry.keyspace(), key));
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
  List<Probe> mix(double percent, long seed) {
    double withoutRepeats =
        Math.min(
            percent == 0 ? MAX_PROBES : 100.0 * absent.size() / percent,
            percent == 100 ? MAX_PROBES : 100.0 * present.size() / (100 - percent));
    int count = (int) Math.max(1000, Math.min(MAX_PROBES, withoutRepeats));
    long absentCount = Math.round(count * percent / 100);
    List<Probe> mixed = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      List<Probe> kind = i < absentCount ? absent : present;
      mixed.add(kind.get((int) (i < absentCount ? i : i - absentCount) % kind.size()));
    }
    Collections.shuffle(mixed, new Random(seed));
    return mixed;
  }
}
