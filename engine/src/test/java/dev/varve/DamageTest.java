package dev.varve;

import static dev.varve.Rig.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.api.Durability;
import dev.varve.api.Entry;
import dev.varve.api.KeyRange;
import dev.varve.error.CorruptionException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every byte flipped and every length cut, in each kind of file. */
class DamageTest {
  @Test
  @Tag("slow")
  void inAClosedStoreEachReadIsRightOrNamesFileAndOffsetAndVerifyFindsIt() {
    SmallStore store = new SmallStore(false);
    AtomicInteger cases = new AtomicInteger();
    int stride = Effort.of(7, 1, 1);
    for (Path file : store.dataFiles()) {
      SmallStore.Damage.all(store.rig.disk.contents(file))
          .filter(damage -> damage.offset() % stride == 0)
          .forEach(
              damage -> {
                Rig rig = store.with(file, damage.contents());
                assertNames(
                    file,
                    damage,
                    catchThrowable(() -> readAndVerify(rig, store.model, file, damage)));
                cases.incrementAndGet();
              });
    }
    Effort.report("%d damaged copies of a closed store", cases.get());
  }

  private static void readAndVerify(Rig rig, Model model, Path file, SmallStore.Damage damage) {
    try (Varve db = rig.open(SmallStore.settings())) {
      List<Runnable> reads = new ArrayList<>();
      List<Entry> reversed = new ArrayList<>(model.entries());
      Collections.reverse(reversed);
      reads.add(() -> assertThat(Rig.entries(db)).isEqualTo(model.entries()));
      reads.add(() -> assertThat(Rig.entries(db.scanReverse(KeyRange.all()))).isEqualTo(reversed));
      KeyRange prefix = KeyRange.prefix(Arrays.copyOf(key(10), 10));
      reads.add(
          () ->
              assertThat(Rig.entries(db.scan(prefix)))
                  .isEqualTo(model.entries("", prefix::contains)));
      IntStream.range(0, SmallStore.KEYS)
          .forEach(i -> reads.add(() -> assertThat(db.get(key(i))).isEqualTo(model.get(key(i)))));
      for (Runnable read : reads) {
        try {
          read.run();
        } catch (CorruptionException e) {
          assertThat(e.file()).isEqualTo(file);
          assertThat(e.offset()).isLessThanOrEqualTo(damage.offset());
        }
      }
      db.verify();
    }
  }

  private static void assertNames(Path file, SmallStore.Damage damage, Throwable failure) {
    assertThat(failure)
        .as("%s, %s", file, damage)
        .isInstanceOf(CorruptionException.class)
        .hasMessageContaining(file + " is damaged at offset ");
  }

  @ParameterizedTest
  @EnumSource(names = {"SYNCED", "LOGGED"})
  void inACrashedStoresLogsDamageIsAnErrorUpToTheLastProvableSyncAndAPrefixAfter(Durability mode) {
    Rig rig = new Rig();
    VarveBuilder settings = Varve.builder().durability(mode).memtableBytes(1200);
    Varve db = rig.open(settings);
    List<Integer> ends = new ArrayList<>(); // Of each record in the live log.
    int written = 0;
    for (; ends.size() < 7; written++) {
      db.put(key(written), Rig.value(written));
      if (rig.files(".log").size() == 2) {
        ends.add(rig.disk.contents(rig.files(".log").get(1)).length);
        if (ends.size() == 3) {
          db.sync();
        }
      } else if (written == 0) {
        db.sync(); // So the first log is synced when it is sealed.
      }
    }
    int inSealedLog = written - ends.size();
    int proven = ends.get(mode == Durability.SYNCED ? 5 : 2);
    assertThat(rig.files(".sst")).isEmpty();

    for (Path log : rig.files(".log")) {
      boolean sealed = log.equals(rig.files(".log").get(0));
      for (SmallStore.Damage damage : SmallStore.Damage.all(rig.disk.contents(log)).toList()) {
        Rig damaged = new Rig(rig.disk.afterKill());
        damaged.disk.overwrite(log, damage.contents());
        // A cut takes the proof with it, so only the stamp is known to have been synced.
        if (sealed || damage.offset() < (damage.cut() ? 16 : proven)) {
          Map<Path, String> before = damaged.image();
          assertNames(log, damage, catchThrowable(() -> damaged.open(settings)));
          assertThat(damaged.image()).isEqualTo(before);
        } else {
          int whole = (int) ends.stream().filter(end -> end <= damage.offset()).count();
          Varve recovered = damaged.open(settings);
          assertThat(Rig.entries(recovered))
              .isEqualTo(
                  IntStream.range(0, inSealedLog + whole)
                      .mapToObj(i -> new Entry(key(i), Rig.value(i)))
                      .toList());
          assertThat(recovered.stats().droppedLogBytes())
              .isEqualTo(damage.contents().length - (whole == 0 ? 16 : ends.get(whole - 1)));
        }
      }
    }
  }

  @Test
  void aScanThatMetDamageDoesNotGoOnAsIfItHadEnded() {
    SmallStore store = new SmallStore(false);
    Path table = store.rig.files(".sst").get(0);
    byte[] bytes = store.rig.disk.contents(table);
    bytes[bytes.length / 2] ^= 1;
    try (Varve db = store.with(table, bytes).open(SmallStore.settings())) {
      Iterator<Entry> entries = db.scan(KeyRange.all()).iterator();
      assertThatThrownBy(() -> entries.forEachRemaining(entry -> {}))
          .isInstanceOf(CorruptionException.class);
      assertThatThrownBy(entries::hasNext).hasMessageContaining("is damaged");
      assertThatThrownBy(db::compact).hasMessageContaining(table + " is damaged");
    }
  }

  @Test
  void verifyNoticesThatTheLiveLogHasLostAcknowledgedWrites() {
    Rig rig = new Rig();
    Varve db = rig.open(Varve.builder());
    db.put(key(1), key(1));
    Path log = rig.files(".log").get(0);
    rig.disk.overwrite(log, Arrays.copyOf(rig.disk.contents(log), 16));
    assertThatThrownBy(db::verify).hasMessageContaining(log + " is damaged at offset 16");
  }

  @Test
  void aLogThatWasSealedUnsyncedEndsTheHistoryWhereItIsTorn() {
    Rig rig = new Rig();
    VarveBuilder settings = Varve.builder().durability(Durability.LOGGED).memtableBytes(1200);
    Varve db = rig.open(settings);
    int written = 0;
    for (; rig.files(".log").size() < 2; written++) {
      db.put(key(written), Rig.value(written));
    }
    Rig crashed = new Rig(rig.disk.afterKill());
    Path sealed = rig.files(".log").get(0);
    crashed.disk.overwrite(sealed, Arrays.copyOf(rig.disk.contents(sealed), 16 + 2 * 95));

    Varve recovered = crashed.open(settings);
    assertThat(Rig.entries(recovered)).extracting(Entry::key).containsExactly(key(0), key(1));
    assertThat(recovered.stats().droppedLogBytes()).isEqualTo((written - 2) * 95L);
  }
}
