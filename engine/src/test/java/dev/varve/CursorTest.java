package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.api.Cursor;
import dev.varve.api.Durability;
import dev.varve.api.Entry;
import dev.varve.api.KeyRange;
import dev.varve.api.Keyspace;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CursorTest {
  private final Rig rig = new Rig();
  private final Varve db =
      rig.open(Varve.builder().durability(Durability.UNLOGGED).manualCompaction());

  private long blocksOf(Runnable reads) {
    long before = db.stats().blocksRead();
    reads.run();
    return db.stats().blocksRead() - before;
  }

  @Test
  void leapfroggingReadsNoMoreBlocksThanReadingBothListsWhole() {
    Keyspace threes = db.keyspace("threes");
    Keyspace fives = db.keyspace("fives");
    for (int run = 0; run < 4; run++) {
      for (int i = run; i < 20_000; i += run == 0 ? 1 : 97) {
        threes.put(key(3 * i), new byte[0]);
        fives.put(key(5 * i), new byte[0]);
      }
      db.flush();
    }
    AtomicInteger common = new AtomicInteger();
    long leapfrog =
        blocksOf(
            () -> {
              try (Cursor one = threes.cursor(KeyRange.all());
                  Cursor other = fives.cursor(KeyRange.all())) {
                for (one.seekFirst(); one.isValid() && other.seek(one.key()); ) {
                  if (Arrays.equals(one.key(), other.key())) {
                    common.incrementAndGet();
                    one.next();
                  } else {
                    one.seek(other.key());
                  }
                }
              }
            });
    assertThat(common).hasValue(4000);
    assertThat(leapfrog)
        .isLessThanOrEqualTo(blocksOf(() -> List.of(threes, fives).forEach(Rig::entries)));
  }

  @Test
  void largeValuesComeBackInBothDirections() {
    IntStream.range(0, 4).forEach(i -> db.put(key(i), Rig.randomBytes(i, 20_000 << i)));
    db.flush();
    try (Cursor cursor = db.cursor(KeyRange.all())) {
      cursor.seekLast();
      for (int i = 3; i > 0; i--, cursor.previous()) {
        assertThat(cursor.value()).isEqualTo(Rig.randomBytes(i, 20_000 << i));
      }
      for (int i = 0; i < 4; i++) {
        assertThat(cursor.seek(key(i))).isTrue();
        assertThat(cursor.value()).isEqualTo(Rig.randomBytes(i, 20_000 << i));
      }
    }
  }

  @Test
  void aCursorOnNoEntryOnlySeeksAndAClosedOneDoesNothing() {
    db.put(key(1), value(1));
    Cursor cursor = db.cursor(KeyRange.all());
    assertThatThrownBy(cursor::next).hasMessageContaining("seek first");
    assertThat(cursor.seek(key(2))).isFalse();
    assertThatThrownBy(cursor::key).hasMessageContaining("seek first");
    assertThat(cursor.seekLast()).isTrue();
    db.close();
    assertThatThrownBy(cursor::value)
        .isInstanceOf(IllegalStateException.class)
        .hasMessageEndingWith("is closed");
    assertThat(rig.disk.openHandles()).isZero();
  }

  @Test
  void floorCeilingBoundsAndBuffers() {
    IntStream.of(2, 4, 6).forEach(i -> db.put(key(i), value(i)));
    assertThat(db.floor(key(4)).key()).isEqualTo(key(4));
    assertThat(db.floor(key(3)).key()).isEqualTo(key(2));
    assertThat(db.ceiling(key(3)).key()).isEqualTo(key(4));
    assertThat(db.floor(key(1))).isNull();
    assertThat(db.ceiling(key(7))).isNull();
    assertThat(
            Rig.entries(db.scan(KeyRange.between(key(2), key(6)).excludingStart().includingEnd())))
        .extracting(Entry::key)
        .containsExactly(key(4), key(6));
    KeyRange point = KeyRange.between(key(2), key(2));
    assertThat(Rig.entries(db.scan(point.includingEnd()))).hasSize(1);
    db.deleteRange(point.excludingStart());
    db.deleteRange(point.excludingStart().includingEnd());
    assertThat(Rig.entries(db)).hasSize(3);

    byte[] buffer = new byte[64];
    assertThat(db.get(key(2), buffer)).isEqualTo(60);
    assertThat(buffer).startsWith(value(2));
    assertThat(db.get(key(3), buffer)).isEqualTo(-1);
    byte[] small = new byte[10];
    assertThat(db.get(key(4), small)).isEqualTo(60);
    assertThat(value(4)).startsWith(small);
  }
}
