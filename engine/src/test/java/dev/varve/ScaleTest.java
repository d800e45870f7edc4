package dev.varve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.api.Durability;
import dev.varve.api.Entry;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.api.WriteBatch;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Far more data than heap, on default settings, in a JVM of its own. */
class ScaleTest {
  @Test
  void aStoreManyTimesTheHeapLoadsAndReadsBack(@TempDir Path dir) throws Exception {
    String heap = "-Xmx" + Effort.of(24, 256) + "m";
    int entries = Effort.of(500_000, 1_000_000, 50_000_000);
    String output = ChildJvm.run(ChildJvm.command(List.of(heap), Loader.class, dir, entries));
    assertThat(output).contains("scanned " + entries);
    Effort.report("%s %s", heap, output);
  }

  static final class Loader {
    private static final int GETS = 200_000;

    private Loader() {}

    private static byte[] key(long number) {
      return Long.toString(1_000_000_000_000_000L + number).getBytes(UTF_8);
    }

    private static byte[] value(long number) {
      byte[] value = new byte[100];
      new SplittableRandom(number).nextBytes(value);
      System.arraycopy(value, 0, value, 50, 50);
      return value;
    }

    private static void check(byte[] found, byte[] expected) {
      if (!Arrays.equals(found, expected)) {
        throw new AssertionError("a wrong answer");
      }
    }

    private static void timed(String what, long count, Runnable work) {
      long start = System.nanoTime();
      work.run();
      System.out.println(
          what + " " + count + " at " + (System.nanoTime() - start) / count + " ns each");
    }

    public static void main(String[] args) {
      int entries = Integer.parseInt(args[1]);
      try (Varve db = Varve.builder().durability(Durability.LOGGED).open(Path.of(args[0]))) {
        timed("loaded", entries, () -> load(db, entries));
      }
      try (Varve db = Varve.open(Path.of(args[0]))) {
        timed("scanned", entries, () -> scan(db, entries));
        Random random = new Random(1);
        timed(
            "present",
            GETS,
            () -> random.ints(GETS, 0, entries).forEach(i -> check(db.get(key(2L * i)), value(i))));
        timed(
            "absent",
            GETS,
            () -> random.ints(GETS, 0, entries).forEach(i -> check(db.get(key(2L * i + 1)), null)));
        System.out.println(db.stats());
      }
    }

    private static void load(Varve db, int entries) {
      for (long i = 0; i < entries; i++) {
        long number = i * 982_451_653 % entries; // A prime, so each number comes once.
        db.put(key(2 * number), value(number));
      }
      db.awaitIdle();
    }

    private static void scan(Varve db, int entries) {
      long next = 0;
      try (Scan scan = db.scan(KeyRange.all())) {
        for (Entry entry : scan) {
          check(entry.key(), key(2 * next));
          check(entry.value(), value(next++));
        }
      }
      check(key(next), key(entries));
    }
  }

  @Test
  @Tag("full")
  void whatASmallHeapAcceptsItCanAlsoRecoverAndCompact(@TempDir Path dir) throws Exception {
    for (String phase : List.of("write", "recover")) {
      assertThat(ChildJvm.run(ChildJvm.command(List.of("-Xmx64m"), LargeWrites.class, dir, phase)))
          .contains(phase + " done");
    }
  }

  static final class LargeWrites {
    private LargeWrites() {}

    private static WriteBatch tinyWrites(int count) {
      WriteBatch batch = new WriteBatch();
      IntStream.range(0, count)
          .forEach(i -> batch.put(ByteBuffer.allocate(4).putInt(i * 7919).array(), new byte[0]));
      return batch;
    }

    public static void main(String[] args) {
      Varve db = Varve.open(Path.of(args[0]));
      if (args[1].equals("write")) {
        assertThatThrownBy(() -> db.write(tinyWrites(1_000_000))).hasMessageContaining("-Xmx");
        assertThatThrownBy(() -> db.put(new byte[0], new byte[9 << 20]))
            .hasMessageContaining("-Xmx");
        byte[] large = new byte[5 << 20];
        new SplittableRandom(1).nextBytes(large);
        IntStream.range(0, 30).forEach(i -> db.put(Rig.key(i * 7 % 30), large));
        db.awaitIdle();
        db.write(tinyWrites(420_000));
      } else {
        db.awaitIdle();
        assertThat(db.scan(KeyRange.all()).stream().count()).isEqualTo(420_030);
      }
      System.out.println(args[1] + " done");
      Runtime.getRuntime().halt(0);
    }
  }
}
