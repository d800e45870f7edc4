package dev.varve.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.base.Keys;
import dev.varve.cli.experiment.AdjacentKey;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys of one demo. All lists but {@code sorted} are shuffled.
 *
 * @param present the probes that were loaded
 * @param absent the probes that were not
 */
record DemoKeys(List<byte[]> loaded, List<byte[]> present, List<byte[]> absent) {
  private static final int GENERATED = 300_000;

  static List<byte[]> generate() {
    return IntStream.range(0, GENERATED)
        .mapToObj(i -> ("user" + (1_000_000 + i)).getBytes(UTF_8))
        .toList();
  }

  static DemoKeys of(List<byte[]> keys, @Nullable List<byte[]> probes) {
    NavigableSet<byte[]> distinct = new TreeSet<>(Keys::compare);
    distinct.addAll(keys);
    Map<Boolean, List<byte[]>> isLoaded =
        (probes != null
                ? probes.stream()
                : distinct.stream().flatMap(key -> Stream.of(key, AdjacentKey.of(key))))
            .collect(Collectors.partitioningBy(distinct::contains));
    return new DemoKeys(
        shuffled(distinct, 1),
        shuffled(requireNonNull(isLoaded.get(true)), 2),
        shuffled(requireNonNull(isLoaded.get(false)), 3));
  }

  private static List<byte[]> shuffled(Collection<byte[]> keys, long seed) {
    List<byte[]> list = new ArrayList<>(keys);
    Collections.shuffle(list, new Random(seed));
    return list;
  }

  /** Made from the key, so that each answer can be checked. */
  static byte[] valueOf(byte[] key) {
    byte[] prefix = "value of ".getBytes(UTF_8);
    return ByteBuffer.allocate(prefix.length + key.length).put(prefix).put(key).array();
  }
}
