package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.api.Durability;
import dev.varve.api.Entry;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A long log of small unsynced records is written through a mapping, and ends in padding. */
@EnabledOnOs(OS.LINUX)
class MappedLogTest {
  private static final int WRITES = 30_000;

  private static byte[] valueOf(int number) {
    return number % 10_000 == 5000 ? Rig.randomBytes(number, 6000) : value(number);
  }

  static final class Writer {
    private Writer() {}

    public static void main(String[] args) {
      Varve db = Varve.builder().durability(Durability.LOGGED).open(Path.of(args[0]));
      for (int i = 0; i < WRITES; i++) {
        Thread.currentThread().interrupt();
        db.put(key(i), valueOf(i));
        if (i % 7000 == 0) {
          db.sync();
        }
      }
      Runtime.getRuntime().halt(0);
    }
  }

  @Test
  void everyWriteSurvivesTheProcessAndThePaddingIsNoTornTail(@TempDir Path dir) throws Exception {
    Path store = dir.resolve("store");
    ChildJvm.run(ChildJvm.command(List.of(), Writer.class, store));
    assertThat(Files.size(store.resolve("000001.log"))).isEqualTo(3 << 20);

    assertThat(Varve.salvage(store, dir.resolve("copy")))
        .hasToString("copied " + WRITES + " entries; nothing was lost");
    try (Varve db = Varve.open(store)) {
      assertThat(db.stats().droppedLogBytes()).isZero();
      assertThat(Rig.entries(db))
          .isEqualTo(
              IntStream.range(0, WRITES).mapToObj(i -> new Entry(key(i), valueOf(i))).toList());
    }
  }

  @Test
  void verifyIsNotMisledByRecordsThatAreBeingWritten(@TempDir Path dir) {
    try (Varve db =
        Varve.builder().durability(Durability.LOGGED).memtableBytes(2 << 20).open(dir)) {
      CompletableFuture<Void> writing =
          Threads.start(
              () ->
                  IntStream.range(0, 100_000)
                      .forEach(
                          i -> {
                            db.put(key(i % 1000), value(i));
                            if (i % 500 == 0) {
                              db.sync();
                            }
                          }));
      while (!writing.isDone()) {
        assertThatCode(db::verify).doesNotThrowAnyException();
      }
      writing.join();
    }
  }

  /**
   * A store into a mapping that has lost its file is a bus error, as on a full copy-on-write disk.
   */
  static final class Truncated {
    private Truncated() {}

    public static void main(String[] args) throws IOException {
      Path dir = Path.of(args[0]);
      try (Varve db = Varve.builder().durability(Durability.LOGGED).open(dir)) {
        IntStream.range(0, 300_000)
            .forEach(i -> db.put(key(i), value(i))); // So that it is compiled.
        try (RandomAccessFile log =
            new RandomAccessFile(dir.resolve("000001.log").toFile(), "rw")) {
          log.setLength(0);
        }
        System.out.println(catchThrowable(() -> db.put(key(1), value(2))));
      }
    }
  }

  @Test
  void aWriteThatFaultsIsNotAcknowledged(@TempDir Path dir) throws Exception {
    assertThat(ChildJvm.run(ChildJvm.command(List.of(), Truncated.class, dir)))
        .contains("VarveException: cannot write");
    try (Varve db = Varve.open(dir)) {
      assertThat(db.get(key(1))).isEqualTo(value(1));
    }
  }
}
