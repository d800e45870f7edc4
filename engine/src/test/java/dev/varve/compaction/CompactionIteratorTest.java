package dev.varve.compaction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.base.Direction;
import dev.varve.base.KeySpan;
import dev.varve.base.RangeTombstone;
import dev.varve.base.RangeTombstones;
import dev.varve.testkit.KeyVersion;
import dev.varve.testkit.ListCursor;
import dev.varve.testkit.Samples;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class CompactionIteratorTest {
  private static final byte[] KEY = {'k'};

  private static KeyVersion put(int sequence) {
    return KeyVersion.put(KEY, sequence, new byte[0]);
  }

  private static KeyVersion delete(int sequence) {
    return KeyVersion.delete(KEY, sequence);
  }

  /** Tombstones over every key, at these sequence numbers. */
  private static RangeTombstones deletedAt(long... sequences) {
    return (key, length, reader) ->
        new RangeTombstone(
            KeySpan.ALL.start(),
            KeySpan.ALL.end(),
            Arrays.stream(sequences).filter(each -> each <= reader).max().orElse(0));
  }

  private static List<KeyVersion> survivors(
      List<KeyVersion> versions, RangeTombstones ranges, boolean baseLevel, long... snapshots) {
    return KeyVersion.drain(
        new CompactionIterator(
            new ListCursor(versions, Direction.FORWARD),
            KeySpan.ALL.end(),
            snapshots,
            ranges,
            ranges,
            entry -> baseLevel,
            0),
        new byte[0]);
  }

  private static List<KeyVersion> survivors(
      List<KeyVersion> versions, boolean baseLevel, long... snapshots) {
    return survivors(versions, RangeTombstones.NONE, baseLevel, snapshots);
  }

  @Property(tries = 60, seed = "1")
  void withASnapshotAfterEveryWriteAndALevelBelowEverythingSurvives(@ForAll long seed) {
    List<KeyVersion> history = Samples.history(new Random(seed), 300);
    assertThat(survivors(history, false, LongStream.rangeClosed(0, 300).toArray()))
        .isEqualTo(history.stream().sorted(KeyVersion.ORDER).toList());
  }

  @Example
  void eachSnapshotKeepsOneVersion() {
    List<KeyVersion> versions = List.of(put(1), put(2), put(3), put(4), put(5));
    assertThat(survivors(versions, false)).containsExactly(put(5));
    assertThat(survivors(versions, false, 2, 3)).containsExactly(put(5), put(3), put(2));
    assertThat(survivors(versions, true, 2)).containsExactly(put(5), put(0));
  }

  @Example
  void aTombstoneGoesOnlyWhenItHidesNothing() {
    List<KeyVersion> versions = List.of(put(1), delete(2));
    assertThat(survivors(versions, true)).isEmpty();
    assertThat(survivors(versions, false)).containsExactly(delete(2));
    assertThat(survivors(versions, true, 1)).containsExactly(delete(2), put(0));
  }

  @Example
  void aSnapshotFromBeforeAKeyDoesNotKeepItsTombstone() {
    assertThat(survivors(List.of(put(5), delete(6)), true, 1)).isEmpty();
    assertThat(survivors(List.of(put(2), delete(4), delete(6)), true, 3, 5))
        .containsExactly(delete(4), put(0));
  }

  @Example
  void aRangeTombstoneRemovesOnlyWhatIsOlderInItsOwnStripe() {
    List<KeyVersion> versions = List.of(put(1), put(3));
    assertThat(survivors(versions, deletedAt(4), true)).isEmpty();
    assertThat(survivors(versions, deletedAt(4), true, 2)).containsExactly(put(1));
    assertThat(survivors(versions, deletedAt(2), true)).containsExactly(put(3));
  }

  @Example
  void eachStripeKeepsItsNewestRangeTombstoneAndTheOldestGoesAtTheBaseLevel() {
    RangeTombstones ranges = deletedAt(1, 2, 4, 5, 9);
    long[] snapshots = {3, 6, 7};
    assertThat(
            new RangeTombstoneIterator(ranges, KeySpan.ALL, snapshots, span -> false)
                .next()
                .sequences())
        .containsExactly(9L, 5L, 2L);
    assertThat(
            new RangeTombstoneIterator(ranges, KeySpan.ALL, snapshots, span -> true)
                .next()
                .sequences())
        .containsExactly(9L, 5L);
    assertThat(new RangeTombstoneIterator(ranges, KeySpan.ALL, new long[0], span -> true).next())
        .isNull();
  }
}
