package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.api.Codecs;
import dev.varve.api.Durability;
import dev.varve.api.Entry;
import dev.varve.api.FileAccess;
import dev.varve.api.KeyRange;
import dev.varve.api.WriteBatch;
import dev.varve.disk.ReadableFile;
import dev.varve.manifest.StoreDirectory;
import dev.varve.wal.LogReader;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code readOnly()} on a store that is being written. */
class ReadBesideWriterTest {
  private static final int ACCOUNTS = 200;

  /**
   * The writer goes on between any two of the reader's operations, and then compacts all that the
   * reader holds.
   */
  @ParameterizedTest
  @EnumSource
  void aReaderShowsOneMomentWithAllThatWasAcknowledgedWhateverTheWriterDoesMeanwhile(
      Durability mode) {
    for (int seed = 1; seed <= Effort.of(10, 30, 1000); seed++) {
      Rig rig = new Rig();
      Random random = new Random(seed * 0x9E3779B97F4A7C15L);
      Model model = new Model(rig.scheduler::currentTimeMillis);
      RandomWrites writes =
          new RandomWrites(
              model,
              random,
              () -> key(random.nextInt(60)),
              () -> Rig.randomBytes(random.nextInt(), random.nextInt(10) == 0 ? 1500 : 40),
              100);
      List<Map<String, List<Entry>>> states = new ArrayList<>();
      try (Varve writer = rig.open(Varve.builder().durability(mode).memtableBytes(2000))) {
        Runnable write =
            () -> {
              writes.next().accept(writer);
              states.add(model.everything());
              rig.runTasks();
            };
        IntStream.range(0, 40).forEach(i -> write.run());
        if (mode == Durability.UNLOGGED) {
          writer.flush();
        }
        AtomicBoolean opening = new AtomicBoolean(true);
        rig.disk.beforeEachOperation(
            () -> {
              if (states.size() < 120 && random.nextInt(4) == 0 && opening.getAndSet(false)) {
                write.run();
                opening.set(true);
              }
            });
        try (Varve reader = new Rig(rig.disk).open(Varve.builder().readOnly())) {
          opening.set(false);
          writer.compact();
          Map<String, List<Entry>> seen = Rig.everything(reader);
          assertThat(states.subList(39, states.size())).as("seed %s", seed).contains(seen);
          reader.verify();
          reader.backup(BackupTest.REPOSITORY);
          try (Varve restored = BackupTest.restore(rig.disk)) {
            assertThat(Rig.everything(restored)).isEqualTo(seen);
          }
        }
      }
      assertThat(rig.disk.openHandles()).isZero();
    }
  }

  /** Counts its batches in a key, moves money in each, and prints the count of each thousandth. */
  static final class Bank {
    private Bank() {}

    public static void main(String[] args) {
      try (Varve db =
          Varve.builder()
              .durability(Durability.LOGGED)
              .memtableBytes(1 << 20)
              .open(Path.of(args[0]))) {
        for (int i = 1; ; i++) {
          db.write(
              new WriteBatch()
                  .add(key(i % ACCOUNTS), i)
                  .add(key(i * 7 % ACCOUNTS), -i)
                  .add(key(ACCOUNTS), 1)
                  .put(key(1000 + i % 20_000), value(i)));
          if (i % 1000 == 0) {
            System.out.println(i);
            db.sync();
          }
        }
      }
    }
  }

  @Test
  @Timeout(120)
  void besideAnotherProcess(@TempDir Path dir) throws Exception {
    assertThatThrownBy(() -> Varve.builder().readOnly().open(dir))
        .hasMessageContaining("there is no store");
    assertThat(dir).isEmptyDirectory();
    Process bank = ChildJvm.start(ChildJvm.command(List.of(), Bank.class, dir));
    try (BufferedReader acknowledged = bank.inputReader(UTF_8)) {
      long count = Long.parseLong(acknowledged.readLine());
      try (Varve first = Varve.builder().readOnly().fileAccess(FileAccess.POSITIONAL).open(dir)) {
        List<Entry> atFirst = Rig.entries(first);
        for (int round = 0; round < 25; round++) {
          do {
            count = Long.parseLong(acknowledged.readLine());
          } while (acknowledged.ready());
          try (Varve reader =
              Varve.builder()
                  .readOnly()
                  .fileAccess(List.of(FileAccess.values()).get(round % 3))
                  .open(dir)) {
            assertThat(Codecs.LONG.decode(reader.get(key(ACCOUNTS)))).isGreaterThanOrEqualTo(count);
            Threads.run(
                2,
                thread -> {
                  Thread.currentThread().interrupt();
                  assertThat(
                          Rig.entries(reader.scan(KeyRange.until(key(ACCOUNTS)))).stream()
                              .mapToLong(entry -> Codecs.LONG.decode(entry.value()))
                              .sum())
                      .isZero();
                });
            reader.verify();
          }
        }
        assertThat(Rig.entries(first)).isEqualTo(atFirst);
        bank.destroyForcibly().waitFor();
        Varve.open(dir).close(); // A reader keeps no writer out.
        first.verify();
      }
    } finally {
      bank.destroyForcibly().waitFor();
    }
  }

  @Test
  void aRecordThatIsStillBeingWrittenIsNoDamageThoughALaterOneSaysItWasSynced() {
    Rig rig = new Rig();
    Rig.load(rig.open(Varve.builder()), 3, 10);
    Path log = rig.files(".log").get(0);
    byte[] whole = rig.disk.contents(log);
    try (ReadableFile file = rig.disk.open(log, false)) {
      AtomicBoolean firstRead = new AtomicBoolean(true);
      ReadableFile racing =
          new ReadableFile() {
            @Override
            public Path path() {
              return log;
            }

            @Override
            public long size() {
              return whole.length;
            }

            @Override
            public boolean isMapped() {
              return false;
            }

            @Override
            public void read(long offset, byte[] target, int at, int length) {
              file.read(offset, target, at, length);
              if (length > whole.length / 2 && firstRead.getAndSet(false)) {
                target[at + length / 2] ^= 1;
              }
            }

            @Override
            public void close() {}
          };
      List<byte[]> records = new ArrayList<>();
      new LogReader(racing, StoreDirectory.numberOf(log.getFileName().toString()).orElseThrow())
          .replay(0, records::add);
      assertThat(records).hasSize(1);
    }
  }

  @Test
  void aReadersCheckpointHasItsOwnFilesEvenIfOthersHaveTakenTheirNames(@TempDir Path dir)
      throws IOException {
    for (String name : List.of("a", "b")) {
      try (Varve db = Varve.open(dir.resolve(name))) {
        db.put(key(1), name.getBytes(UTF_8));
      }
    }
    try (Varve reader = Varve.builder().readOnly().open(dir.resolve("a"))) {
      Files.move(dir.resolve("a"), dir.resolve("old"));
      Files.move(dir.resolve("b"), dir.resolve("a"));
      reader.checkpoint(dir.resolve("copy"));
    }
    try (Varve copy = Varve.open(dir.resolve("copy"))) {
      assertThat(copy.get(key(1))).asString(UTF_8).isEqualTo("a");
    }
  }
}
