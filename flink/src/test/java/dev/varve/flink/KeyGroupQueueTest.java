package dev.varve.flink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Varve;
import dev.varve.api.Codecs;
import dev.varve.api.Durability;
import dev.varve.api.Keyspace;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.junit.jupiter.api.Test;

class KeyGroupQueueTest {
  /** Its bytes sort as its numbers do, while they are not negative. */
  private static KeyGroupQueue<Integer> open(Keyspace keyspace, int cacheSize) {
    return new KeyGroupQueue<>(keyspace, new byte[] {3}, IntSerializer.INSTANCE, cacheSize);
  }

  @Test
  void itAgreesWithASortedSetAcrossCheckpoints() {
    try (Varve db =
        Varve.builder().durability(Durability.UNLOGGED).memtableBytes(64 << 10).openInMemory()) {
      for (int seed = 0; seed < 60; seed++) {
        Random random = new Random(seed);
        Keyspace keyspace = db.keyspace("queue " + seed);
        int cacheSize = 1 + random.nextInt(50);
        int times = 2 + random.nextInt(500);
        KeyGroupQueue<Integer> queue = open(keyspace, cacheSize);
        TreeSet<Integer> model = new TreeSet<>();
        int time = 0;
        for (int step = 0; step < 2000; step++) {
          // The same timer often comes twice in a row.
          time = random.nextInt(3) == 0 ? time : random.nextInt(times);
          Integer head = model.ceiling(0);
          int choice = random.nextInt(100);
          if (choice < 60) {
            assertThat(queue.add(time)).isEqualTo(model.add(time) && model.first() == time);
          } else if (choice < 80) {
            assertThat(queue.remove(time)).isEqualTo(model.remove(time) && head == time);
          } else if (choice < 99) {
            for (int polls = random.nextInt(30) == 0 ? 80 : 1; polls > 0; polls--) {
              assertThat(queue.poll()).isEqualTo(model.pollFirst());
            }
          } else {
            queue.flush();
            queue = random.nextBoolean() ? queue : open(keyspace, cacheSize);
            assertThat(queue.size()).isEqualTo(model.size());
          }
          assertThat(queue.peek()).as("seed %d", seed).isEqualTo(model.ceiling(0));
        }
      }
    }
  }

  @Test
  void aTimerThatFiresSoonCostsNoWrite() {
    try (Varve db = Varve.builder().openInMemory()) {
      KeyGroupQueue<Integer> queue = open(db.keyspace("queue"), 16);
      long writes = db.stats().writes();
      for (int time = 0; time < 1000; time++) {
        queue.add(time);
        assertThat(queue.poll()).isEqualTo(time);
      }
      assertThat(db.stats().writes()).isEqualTo(writes);
    }
  }

  @Test
  void firedTimersLeaveTheStoreWithoutACheckpoint() {
    try (Varve db = Varve.builder().durability(Durability.UNLOGGED).openInMemory()) {
      Keyspace keyspace = db.keyspace("queue");
      KeyGroupQueue<Integer> queue = open(keyspace, 16);
      IntStream.range(0, 50_000).forEach(queue::add);
      IntStream.range(0, 50_000).forEach(time -> assertThat(queue.poll()).isEqualTo(time));
      assertThat(keyspace.asMap(Codecs.BYTES, Codecs.BYTES).size()).isLessThan(5_000);
    }
  }
}
