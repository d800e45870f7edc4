package dev.varve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.api.Codecs;
import dev.varve.api.Durability;
import dev.varve.api.Entry;
import dev.varve.api.KeyRange;
import dev.varve.api.TypedKeyspace;
import dev.varve.api.WriteBatch;
import dev.varve.testkit.Samples;
import java.io.BufferedReader;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Kills a real process that writes from several threads, and checks what it had acknowledged. */
class KillTest {
  private static final int THREADS = 4;
  private static final int WINDOW = 300;

  private static byte[] key(int thread, String part, long number) {
    return Samples.utf8(thread + "/" + part + "/" + (1_000_000_000 + number));
  }

  /**
   * Each batch moves a window of keys on by one, so the keys say exactly which batches are there.
   */
  private static WriteBatch batch(int thread, long number) {
    return new WriteBatch()
        .put(key(thread, "item", number), Rig.value((int) number))
        .delete(key(thread, "item", number - WINDOW))
        .put(key(thread, "count", 0), Samples.utf8(Long.toString(number)));
  }

  private static long count(Varve db, int thread) {
    byte[] count = db.get(key(thread, "count", 0));
    return count == null ? 0 : Long.parseLong(new String(count, UTF_8));
  }

  /** All threads share the accounts, whose sum stays 0. */
  private static void transfer(Varve db, long number) {
    TypedKeyspace<Long, Long> accounts = db.keyspace("accounts").typed(Codecs.LONG, Codecs.LONG);
    db.transact(
        tx -> {
          accounts.in(tx).add(number % 7, number);
          return accounts.in(tx).compute(number % 5, old -> (old == null ? 0 : old) - number);
        });
  }

  static final class Writer {
    private Writer() {}

    public static void main(String[] args) {
      System.out.println("opening");
      Varve db =
          Varve.builder()
              .durability(Durability.valueOf(args[1]))
              .memtableBytes(32 << 10)
              .open(Path.of(args[0]));
      Threads.run(
          THREADS,
          thread -> {
            // Ends by itself if the test has gone and nobody reads.
            for (long number = count(db, thread) + 1; !System.out.checkError(); number++) {
              db.write(batch(thread, number));
              transfer(db, number);
              System.out.print("ack " + thread + " " + number + ".\n");
            }
          });
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"SYNCED", "LOGGED"})
  void aKilledWriterLosesNothingThatItAcknowledged(Durability mode, @TempDir Path dir)
      throws Exception {
    Random random = new Random(1);
    long[] acknowledged = new long[THREADS];
    int kills = Effort.of(2, 5, 260);
    for (int kill = 1; kill <= kills; kill++) {
      runAndKill(mode, dir, random, acknowledged);
      // Some recoveries are left to the next child, to be killed in their turn.
      if (kill == kills || random.nextInt(3) > 0) {
        check(dir, acknowledged);
      }
    }
    assertThat(Arrays.stream(acknowledged).sum()).isPositive();
    Effort.report(
        "%s: %d kills, %d batches acknowledged", mode, kills, Arrays.stream(acknowledged).sum());
  }

  private static void runAndKill(Durability mode, Path dir, Random random, long[] acknowledged)
      throws Exception {
    Process child = ChildJvm.start(ChildJvm.command(List.of(), Writer.class, dir, mode));
    Pattern ack = Pattern.compile("ack (\\d) (\\d+)\\.");
    int killAtLine = random.nextInt(4) == 0 ? 1 : 1 + random.nextInt(3000);
    try (BufferedReader lines = child.inputReader(UTF_8)) {
      int seen = 0;
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        Matcher match = ack.matcher(line);
        if (match.matches()) {
          acknowledged[Integer.parseInt(match.group(1))] = Long.parseLong(match.group(2));
        }
        assertThat(line).doesNotContain("Exception");
        if (++seen == killAtLine) {
          TimeUnit.MICROSECONDS.sleep(random.nextInt(killAtLine == 1 ? 400_000 : 3000));
          child.toHandle().destroyForcibly();
        }
      }
    } finally {
      child.destroyForcibly();
    }
    assertThat(child.waitFor()).isNotZero();
  }

  private static void check(Path dir, long[] acknowledged) {
    try (Varve db = Varve.open(dir)) {
      db.verify();
      assertThat(
              Rig.entries(db.keyspace("accounts")).stream()
                  .mapToLong(entry -> Codecs.LONG.decode(entry.value()))
                  .sum())
          .isZero();
      for (int i = 0; i < THREADS; i++) {
        int thread = i;
        long count = count(db, thread);
        assertThat(count).isGreaterThanOrEqualTo(acknowledged[thread]);
        assertThat(Rig.entries(db.scan(KeyRange.prefix(Samples.utf8(thread + "/item/")))))
            .isEqualTo(
                LongStream.rangeClosed(Math.max(1, count - WINDOW + 1), count)
                    .mapToObj(n -> new Entry(key(thread, "item", n), Rig.value((int) n)))
                    .toList());
      }
    }
  }
}
