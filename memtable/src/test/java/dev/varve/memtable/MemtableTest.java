package dev.varve.memtable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.base.Direction;
import dev.varve.base.Keys;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.testkit.FirstVersion;
import dev.varve.testkit.KeyVersion;
import dev.varve.testkit.Samples;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class MemtableTest {
  private static long find(Memtable memtable, byte[] userKey, long sequence) {
    return new FirstVersion().find(userKey, sequence, memtable::get);
  }

  @Test
  void findsTheNewestVersionThatTheReaderMaySee() {
    byte[] key = Samples.utf8("k");
    Memtable memtable =
        Memtables.of(List.of(KeyVersion.put(key, 5, key), KeyVersion.delete(key, 9)));
    assertThat(find(memtable, key, 4)).isEqualTo(FirstVersion.TOO_NEW);
    assertThat(find(memtable, key, 8)).isEqualTo(Trailer.of(5, ValueType.PUT));
    assertThat(find(memtable, key, 9)).isEqualTo(Trailer.of(9, ValueType.DELETE));
    assertThat(find(memtable, Samples.utf8("k0"), 9)).isEqualTo(FirstVersion.ABSENT);
    assertThat(memtable.deadBytes(0)).isEqualTo(3);
  }

  /** Enough keys for three levels of branches, arriving in each order that splits differently. */
  @ParameterizedTest
  @ValueSource(ints = {1, -1, 7919})
  void readersSeeEveryPublishedKeyWhileTheTreeSplits(int stride) {
    int count = 100_003;
    IntFunction<byte[]> key =
        i ->
            Samples.utf8(
                "a/long/shared/prefix/" + (1_000_000 + Math.floorMod((long) i * stride, count)));
    Memtable memtable = new Memtable(16 << 20);
    AtomicInteger published = new AtomicInteger();
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () -> {
              for (int i = 1; i <= count; i++) {
                Memtables.add(memtable, KeyVersion.put(key.apply(i), i, new byte[0]));
                published.set(i);
              }
            });
    // Each reader adds the keys that the tree lacks, and so does the writer.
    Runnable reader =
        () -> {
          Random random = new Random(1);
          for (boolean last = false; !last; ) {
            last = writer.isDone();
            int visible = published.get();
            for (int i = visible; i > 0; i -= 1 + random.nextInt(1 + (visible - i) / 8)) {
              assertThat(find(memtable, key.apply(i), visible))
                  .isEqualTo(Trailer.of(i, ValueType.PUT));
            }
            assertThat(KeyVersion.drain(memtable.cursor(Direction.FORWARD, visible), new byte[0]))
                .hasSize(visible)
                .isSortedAccordingTo(KeyVersion.ORDER);
            assertThat(KeyVersion.drain(memtable.allVersions(), new byte[0]))
                .hasSizeGreaterThanOrEqualTo(visible)
                .isSortedAccordingTo(KeyVersion.ORDER);
          }
        };
    CompletableFuture<Void> other =
        CompletableFuture.runAsync(reader, task -> new Thread(task).start());
    reader.run();
    other.join();
    writer.join();
    assertThat(memtable.entries()).isEqualTo(count);
  }

  static List<Named<Function<Random, byte[]>>> keyShapes() {
    return List.of(
        Named.of("any bytes", random -> Samples.utf8(Character.toString(random.nextInt(50_000)))),
        Named.of("random", random -> ByteBuffer.allocate(8).putLong(random.nextLong()).array()),
        Named.of("each a prefix of the next", random -> new byte[random.nextInt(30_000)]),
        Named.of(
            "long ties",
            random ->
                Samples.utf8(
                    random.nextInt(3)
                        + "-".repeat(20)
                        + random.nextInt(40)
                        + "/".repeat(9)
                        + random.nextInt(500))));
  }

  /** Scans come after few writes and after many, so the tree takes keys sorted and unsorted. */
  @ParameterizedTest
  @MethodSource("keyShapes")
  void aFlushAndEveryScanSeeTheKeysInOrder(Function<Random, byte[]> keys) {
    Random random = new Random(2);
    Memtable memtable = new Memtable(1 << 20);
    List<KeyVersion> all = new ArrayList<>();
    NavigableMap<byte[], KeyVersion> newest = new TreeMap<>(Arrays::compareUnsigned);
    for (int i = 1; i <= 4000; i++) {
      KeyVersion version = KeyVersion.put(keys.apply(random), i, new byte[0]);
      Memtables.add(memtable, version);
      all.add(version);
      newest.put(version.key(), version);
      if (i == 3000 || i == 3001 || i == 3040 || i == 4000) {
        assertThat(KeyVersion.drain(memtable.cursor(Direction.FORWARD, i), new byte[0]))
            .isEqualTo(List.copyOf(newest.values()));
      }
    }
    all.sort(KeyVersion.ORDER);
    assertThat(KeyVersion.drain(memtable.allVersions(), new byte[0])).isEqualTo(all);
    assertThat(memtable.span().start()).isEqualTo(newest.firstKey());
    assertThat(memtable.span().end()).isEqualTo(Keys.successor(newest.lastKey()));
  }

  @Test
  void keysAreKeptInOrderOnlyWhileSomebodyScans() {
    Memtable scanned = filledAfter(new Memtable(0));
    long unordered = scanned.bytes();
    scanned.allVersions();
    assertThat(filledAfter(scanned).bytes()).isEqualTo(unordered);

    scanned.cursor(Direction.FORWARD, 0);
    Memtable next = filledAfter(scanned);
    assertThat(next.bytes()).isGreaterThan(unordered);
    assertThat(filledAfter(next).bytes()).isEqualTo(unordered);
  }

  private static Memtable filledAfter(Memtable previous) {
    Memtable memtable = new Memtable(1 << 20);
    memtable.takeOverFrom(previous);
    for (int i = 1; i <= 100; i++) {
      Memtables.add(memtable, KeyVersion.put(Samples.utf8("k" + i), i, new byte[0]));
    }
    return memtable;
  }

  /** Were each search to walk the versions one by one, this would take hours. */
  @Test
  void anyVersionOfAHotKeyIsFoundInFewSteps() {
    byte[] key = Samples.utf8("hot");
    int versions = 1_000_000;
    Memtable memtable = new Memtable(64 << 20);
    IntStream.rangeClosed(1, versions)
        .forEach(i -> Memtables.add(memtable, KeyVersion.put(key, 2L * i, new byte[0])));
    for (long sequence = 2; sequence <= 2L * versions; sequence += 3) {
      assertThat(find(memtable, key, sequence)).isEqualTo(Trailer.of(sequence & ~1, ValueType.PUT));
    }
  }
}
