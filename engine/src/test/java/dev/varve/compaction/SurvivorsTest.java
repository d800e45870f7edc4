package dev.varve.compaction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.base.Cursor;
import dev.varve.base.Direction;
import dev.varve.base.RangeDeletions;
import dev.varve.testkit.CursorContract;
import dev.varve.testkit.ListCursor;
import dev.varve.testkit.Version;
import dev.varve.tree.Moment;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import net.jqwik.api.Example;

class SurvivorsTest extends CursorContract {
  private static final byte[] KEY = {'k'};

  /** With a snapshot after every write and an older table under every key, everything survives. */
  @Override
  protected Cursor cursor(List<Version> history, Direction direction) {
    long[] snapshots = LongStream.rangeClosed(0, history.size()).toArray();
    return new Survivors(
        new ListCursor(history, direction), null, horizon(snapshots), entry -> true);
  }

  @Override
  protected List<Direction> directions() {
    return List.of(Direction.FORWARD);
  }

  private static Horizon horizon(long[] snapshots) {
    return new Horizon(
        Arrays.stream(snapshots)
            .mapToObj(sequence -> new Moment(sequence, RangeDeletions.NONE))
            .toList(),
        new Moment(0, RangeDeletions.NONE),
        0);
  }

  private static Version put(int sequence) {
    return Version.put(KEY, sequence, new byte[0]);
  }

  private static List<Version> survivors(
      List<Version> versions, boolean existsBelow, long... snapshots) {
    return Version.drain(
        new Survivors(
            new ListCursor(versions, Direction.FORWARD),
            null,
            horizon(snapshots),
            entry -> existsBelow),
        new byte[0]);
  }

  @Example
  void eachSnapshotKeepsOneVersion() {
    List<Version> versions = List.of(put(1), put(2), put(3), put(4), put(5));
    assertThat(survivors(versions, true)).containsExactly(put(5));
    assertThat(survivors(versions, true, 2, 3)).containsExactly(put(5), put(3), put(2));
    assertThat(survivors(versions, false, 2)).containsExactly(put(5), put(0));
  }

  @Example
  void aTombstoneGoesOnlyWhenItHidesNothing() {
    List<Version> versions = List.of(put(1), Version.delete(KEY, 2));
    assertThat(survivors(versions, false)).isEmpty();
    assertThat(survivors(versions, true)).containsExactly(Version.delete(KEY, 2));
    assertThat(survivors(versions, false, 1)).containsExactly(Version.delete(KEY, 2), put(0));
  }
}
