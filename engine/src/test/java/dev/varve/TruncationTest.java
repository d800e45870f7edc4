package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.api.Durability;
import dev.varve.api.FileAccess;
import dev.varve.api.KeyRange;
import dev.varve.error.CorruptionException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A mapped file that shrinks makes the next read of it a bus error. */
class TruncationTest {
  @Test
  void aTableTruncatedUnderAHotCompiledReaderDoesNotKillTheJvm(@TempDir Path dir) throws Exception {
    List<String> everyCompiler = List.of("-XX:TieredStopAtLevel=4");
    assertThat(ChildJvm.run(ChildJvm.command(everyCompiler, HotReader.class, dir)))
        .contains("survived");
  }

  static final class HotReader {
    private static final int KEYS = 20_000;

    private HotReader() {}

    public static void main(String[] args) throws IOException {
      try (Varve db =
          Varve.builder()
              .durability(Durability.UNLOGGED)
              .fileAccess(FileAccess.MAPPED)
              .manualCompaction()
              .withoutRowCache()
              .open(Path.of(args[0]))) {
        Rig.load(db, KEYS, KEYS);
        assertThat(IntStream.range(0, 30).map(round -> errorsInReadingAll(db)).sum()).isZero();
        assertThat(IntStream.range(0, 30).map(round -> errorsInGroups(db)).sum()).isZero();
        try (RandomAccessFile file =
            new RandomAccessFile(Path.of(args[0], db.tables().get(0).name()).toFile(), "rw")) {
          file.setLength(file.length() / 2);
        }
        for (int round = 0; round < 2; round++) {
          assertThat(errorsInReadingAll(db)).isBetween(KEYS * 4 / 10, KEYS * 6 / 10);
        }
        assertThat(errorsInGroups(db)).isBetween(KEYS / 8 * 4 / 10, KEYS / 8 * 6 / 10);
        assertThatThrownBy(db::compact).hasMessageContaining("is damaged at offset");
      }
      System.out.println("survived");
    }

    /** A group's blocks are touched before they are read. */
    private static int errorsInGroups(Varve db) {
      int errors = 0;
      for (int from = 0; from < KEYS; from += 8) {
        try {
          List<byte[]> keys =
              IntStream.range(from, from + 8).mapToObj(i -> Rig.key(2 * i)).toList();
          assertThat(db.getAll(keys).get(7)).isEqualTo(Rig.value(2 * (from + 7)));
        } catch (CorruptionException e) {
          errors++;
        }
      }
      return errors;
    }

    private static int errorsInReadingAll(Varve db) {
      int errors = 0;
      for (int i = 0; i < 2 * KEYS; i += 2) {
        try {
          byte[] value =
              i % 20 == 0
                  ? Rig.entries(db.scan(KeyRange.prefix(Rig.key(i)))).get(0).value()
                  : db.get(Rig.key(i));
          if (!Arrays.equals(value, Rig.value(i))) {
            throw new AssertionError("a wrong answer");
          }
        } catch (CorruptionException e) {
          errors++;
        }
      }
      return errors;
    }
  }
}
