package dev.varve.memtable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.base.Direction;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.testkit.FirstVersion;
import dev.varve.testkit.KeyVersion;
import dev.varve.testkit.Samples;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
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
    Random random = new Random(1);
    for (boolean last = false; !last; ) {
      last = writer.isDone();
      int visible = published.get();
      for (int i = visible; i > 0; i -= 1 + random.nextInt(1 + (visible - i) / 8)) {
        assertThat(find(memtable, key.apply(i), visible)).isEqualTo(Trailer.of(i, ValueType.PUT));
      }
      assertThat(KeyVersion.drain(memtable.cursor(Direction.FORWARD, visible), new byte[0]))
          .hasSize(visible)
          .isSortedAccordingTo(KeyVersion.ORDER);
    }
    writer.join();
    assertThat(memtable.entries()).isEqualTo(count);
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
