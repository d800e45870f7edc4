package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Varve;
import dev.varve.api.KeyRange;
import dev.varve.cli.store.History;
import dev.varve.cli.store.ScratchStore;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ScratchStoreTest {
  /** Play takes every offered step before it fills on, so an empty or endless one would hang it. */
  @Test
  void anOfferedStepDoesSomethingAndTheStepsEnd() {
    for (int seed = 0; seed < 40; seed++) {
      Random random = new Random(seed);
      try (ScratchStore scratch = new ScratchStore(1 << 10)) {
        for (int action = 0; action < 60; action++) {
          Varve db = scratch.open().db();
          byte[] key = ("k" + random.nextInt(1 + seed % 40)).getBytes(UTF_8);
          switch (random.nextInt(12)) {
            case 0 -> db.delete(key);
            case 1 -> db.deleteRange(KeyRange.prefix(key));
            case 2 -> db.flush();
            case 3 -> db.compact();
            case 4 -> {
              if (scratch.snapshot().isPresent()) {
                scratch.releaseSnapshot();
              } else {
                scratch.takeSnapshot();
              }
            }
            case 5, 6 -> {
              for (int steps = 0; scratch.nextStep().isPresent(); steps++) {
                assertThat(scratch.step()).as("seed %d, action %d", seed, action).isTrue();
                assertThat(steps).as("seed %d, action %d", seed, action).isLessThan(100);
              }
            }
            default -> db.put(key, new byte[random.nextInt(8) == 0 ? 1000 : 4]);
          }
        }
      }
    }
  }

  @Test
  void aQuietScanDoesNotMakeTheMemtableFillSooner() {
    assertThat(historyOfAFill(true)).isNotEmpty().isEqualTo(historyOfAFill(false));
  }

  private static List<History.Item> historyOfAFill(boolean watched) {
    try (ScratchStore scratch = new ScratchStore(ScratchStore.DEFAULT_MEMTABLE_BYTES)) {
      Varve db = scratch.open().db();
      for (int i = 0; i < 400; i++) {
        db.put(("k" + i).getBytes(UTF_8), new byte[4]);
        if (watched) {
          byte[] key = ("k" + i).getBytes(UTF_8);
          assertThat(scratch.open().inspector().quietly(db, reader -> reader.ceiling(key)).key())
              .isEqualTo(key);
        }
      }
      return scratch.history().after(0);
    }
  }

  @Test
  void aCrashSaysThatTheSnapshotAndTheTransactionAreGone() {
    try (ScratchStore scratch = new ScratchStore(ScratchStore.DEFAULT_MEMTABLE_BYTES)) {
      scratch.takeSnapshot();
      scratch.begin();
      long before = scratch.history().count();
      scratch.crash(null);
      assertThat(scratch.history().after(before))
          .map(History.Item::text)
          .contains("lost the snapshot in the crash", "lost the open transaction in the crash");
    }
  }
}
