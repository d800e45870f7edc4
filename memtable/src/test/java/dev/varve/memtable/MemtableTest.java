package dev.varve.memtable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.base.Direction;
import dev.varve.base.GetContext;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.testkit.Samples;
import dev.varve.testkit.Version;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemtableTest {
  private static long find(Memtable memtable, byte[] userKey, long sequence) {
    GetContext probe = new GetContext();
    probe.ask(0, userKey, 0, sequence);
    return memtable.find(probe);
  }

  @Test
  void findsTheNewestVersionThatTheReaderMaySee() {
    byte[] key = Samples.utf8("k");
    Memtable memtable = Memtables.of(List.of(Version.put(key, 5, key), Version.delete(key, 9)));
    assertThat(find(memtable, key, 4)).isEqualTo(GetContext.TOO_NEW);
    assertThat(find(memtable, key, 8)).isEqualTo(Trailer.of(5, ValueType.PUT));
    assertThat(find(memtable, key, 9)).isEqualTo(Trailer.of(9, ValueType.DELETE));
    assertThat(find(memtable, Samples.utf8("k0"), 9)).isEqualTo(GetContext.ABSENT);
    assertThat(memtable.deletions()).isEqualTo(1);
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
                Memtables.add(memtable, Version.put(key.apply(i), i, new byte[0]));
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
      assertThat(Version.drain(memtable.cursor(Direction.FORWARD, visible), new byte[0]))
          .hasSize(visible)
          .isSortedAccordingTo(Version.ORDER);
    }
    writer.join();
    assertThat(memtable.entries()).isEqualTo(count);
  }
}
