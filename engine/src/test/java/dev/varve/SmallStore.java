package dev.varve;

import static dev.varve.Rig.key;

import dev.varve.api.FilterPolicy;
import dev.varve.api.Ingestion;
import dev.varve.api.KeyRange;
import dev.varve.api.Prefixes;
import dev.varve.api.WriteBatch;
import dev.varve.base.Deadlines;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A small store with overwrites, deletions, blob files and a few blocks in each table, for tests to
 * damage.
 */
final class SmallStore {
  static final int KEYS = 48;

  final Rig rig = new Rig();
  final Model model = new Model();

  static VarveBuilder settings() {
    return Varve.builder().manualCompaction().memoryBudget(1 << 20);
  }

  /** Cleanly closed, unless the last writes are to stay in a live log. */
  SmallStore(boolean crashed) {
    Random random = new Random(1);
    Varve db =
        rig.open(
            settings()
                .filter(
                    FilterPolicy.ribbon(10).withPrefixes(Prefixes.ofLength(10)).withRanges(10)));
    for (int i = 1; i <= 110; i++) {
      model
          .randomWrite(
              random,
              () -> key(random.nextInt(44)),
              () -> Arrays.copyOf(Rig.value(random.nextInt()), 90))
          .accept(db);
      if (i % 10 == 5) {
        // Operands in each table and in the log, over values and over nothing.
        model.append("", key(i % 3), key(i), 0);
        model.add("", key(KEYS - 1), i, 0);
        db.write(new WriteBatch().append(key(i % 3), key(i)).add(key(KEYS - 1), i));
      } else if (i == 70) {
        try (Ingestion load = db.ingest()) {
          for (int number = 30; number < 34; number++) {
            model.set("", key(number), key(i), Deadlines.NEVER);
            load.put(key(number), key(i));
          }
          load.commit();
        }
      } else if (i == 60) {
        // Alone in its log, which becomes its blob file.
        db.flush();
        putLarge(db, 44, 1500);
        db.flush();
      } else if (i == 98 || i == 108) {
        putLarge(db, i == 98 ? 45 : 46, 8); // In a blob file that a flush writes, and in the log.
      } else if (i == 90) {
        // The last table gets a block of range tombstones.
        model.deleteIf("", KeyRange.between(key(20), key(24))::contains);
        db.deleteRange(KeyRange.between(key(20), key(24)));
      } else if (i == 50) {
        db.compact();
        db.close();
        db = rig.open(settings().filter(FilterPolicy.bloom(10)));
      } else if (i == 100) {
        db.flush();
      }
    }
    if (!crashed) {
      db.close();
    }
  }

  private void putLarge(Varve db, int number, int randomBytes) {
    byte[] key = key(number);
    byte[] value = Arrays.copyOf(Rig.randomBytes(number, randomBytes), 9000);
    model.set("", key, value, Deadlines.NEVER);
    db.put(key, value);
  }

  List<Path> dataFiles() {
    return rig.files("").stream().filter(file -> !file.endsWith("LOCK")).toList();
  }

  /** A copy of the store in which the file has other contents. */
  Rig with(Path file, byte[] contents) {
    Rig damaged = new Rig(rig.disk.afterKill());
    damaged.disk.overwrite(file, contents);
    return damaged;
  }

  /** One way to damage a file. The first changed or missing byte is at {@code offset}. */
  @SuppressWarnings("ArrayRecordComponent")
  record Damage(int offset, boolean cut, byte[] contents) {
    /** Every byte flipped, and a cut at every length. */
    static Stream<Damage> all(byte[] intact) {
      return IntStream.range(0, intact.length)
          .boxed()
          .flatMap(
              at -> {
                byte[] flipped = intact.clone();
                flipped[at] ^= (byte) (at % 9 == 8 ? 0xFF : 1 << (at % 9));
                return Stream.of(
                    new Damage(at, false, flipped),
                    new Damage(at, true, Arrays.copyOf(intact, at)));
              });
    }
  }
}
