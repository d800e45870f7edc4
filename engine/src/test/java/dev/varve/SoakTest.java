package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.api.Durability;
import dev.varve.api.Entry;
import dev.varve.api.KeyRange;
import dev.varve.api.Snapshot;
import dev.varve.api.WriteBatch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * Every kind of call from several threads for a long time, with each answer checked and memory
 * watched.
 */
@EnabledOnOs(OS.LINUX)
class SoakTest {
  @Test
  void aMixedLoadStaysRightAndItsMemoryStaysFlat(@TempDir Path dir) throws Exception {
    Effort.report(
        "%s",
        ChildJvm.run(
                ChildJvm.command(
                    Usage.exactHeap(),
                    Soak.class,
                    dir,
                    Effort.of(2, 8, 15 * 60),
                    Effort.of(12, 60, 60)))
            .strip());
  }

  /** One thread's keys, and the version that it last wrote to each; 0 for none. */
  private static final class Tenant {
    private static final int KEYS = 100_000;

    private final Varve db;
    private final int first;
    private final Random random;
    private final int[] versions = new int[KEYS];
    private int version;

    Tenant(Varve db, int number) {
      this.db = db;
      this.first = number * KEYS;
      this.random = new Random(number);
    }

    void step() {
      int at = random.nextInt(KEYS - 20);
      int choice = random.nextInt(100);
      if (choice < 40) {
        versions[at] = ++version;
        db.put(Rig.key(first + at), Rig.value(version));
      } else if (choice < 50) {
        versions[at] = 0;
        db.delete(Rig.key(first + at));
      } else if (choice < 92) {
        assertThat(db.get(Rig.key(first + at)))
            .isEqualTo(versions[at] == 0 ? null : Rig.value(versions[at]));
      } else if (choice < 96) {
        assertThat(Rig.entries(db.scan(range(at)))).isEqualTo(expected(at));
      } else {
        try (Snapshot snapshot = db.snapshot()) {
          List<Entry> then = new ArrayList<>(expected(at));
          Collections.reverse(then);
          versions[at] = 0;
          versions[at + 1] = ++version;
          db.write(
              new WriteBatch()
                  .delete(Rig.key(first + at))
                  .put(Rig.key(first + at + 1), Rig.value(version)));
          assertThat(Rig.entries(snapshot.scanReverse(range(at)))).isEqualTo(then);
        }
      }
    }

    private KeyRange range(int at) {
      return KeyRange.between(Rig.key(first + at), Rig.key(first + at + 20));
    }

    private List<Entry> expected(int at) {
      return IntStream.range(at, at + 20)
          .filter(i -> versions[i] != 0)
          .mapToObj(i -> new Entry(Rig.key(first + i), Rig.value(versions[i])))
          .toList();
    }
  }

  static final class Soak {
    private Soak() {}

    public static void main(String[] args) {
      Path dir = Path.of(args[0]);
      int samples = Integer.parseInt(args[2]);
      long sampleNanos = Duration.ofSeconds(Long.parseLong(args[1])).toNanos() / samples;
      long[] memory = new long[samples];
      LongAdder calls = new LongAdder();
      try (Varve db =
          Varve.builder().durability(Durability.LOGGED).memoryBudget(2 << 20).open(dir)) {
        List<Tenant> tenants = IntStream.range(0, 3).mapToObj(i -> new Tenant(db, i)).toList();
        for (int sample = 0; sample < samples; sample++) {
          long end = System.nanoTime() + sampleNanos;
          Threads.run(
              tenants.size(),
              thread -> {
                // A least number of steps, or a starved JVM would still be warming up after the
                // early samples.
                for (int step = 0; step < 12_000 || System.nanoTime() < end; step++) {
                  tenants.get(thread).step();
                  calls.increment();
                }
              });
          db.flush();
          db.awaitIdle();
          // The cache fills as the store grows. Anything else that grows is a leak.
          memory[sample] = Usage.memory() - db.stats().cacheBytes();
          assertThat(Usage.mappingsUnder(dir)).hasSize(db.stats().tables());
          assertThat(Usage.descriptorsUnder(dir))
              .as("the lock, and two of the manifest")
              .hasSize(3);
        }
        db.verify();
        long early = Arrays.stream(memory, samples / 6, samples / 3).max().orElseThrow();
        long late = Arrays.stream(memory, 5 * samples / 6, samples).max().orElseThrow();
        assertThat(late).isLessThan(early + (256 << 10));
        System.out.printf(
            "soak of %s s: %s calls, %s flushes, %s compactions; %s KiB live early, %s KiB late%n",
            args[1],
            calls,
            db.stats().flushes(),
            db.stats().compactions(),
            early >> 10,
            late >> 10);
      }
    }
  }
}
