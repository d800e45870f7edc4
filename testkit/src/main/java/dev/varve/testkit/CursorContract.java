package dev.varve.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.base.Direction;
import dev.varve.base.InternalCursor;
import dev.varve.base.StoredKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** What every {@link InternalCursor} must do. The test of each kind of cursor extends this. */
public abstract class CursorContract {
  protected CursorContract() {}

  /** A cursor over a history, which is in the order of writing and never empty. */
  protected abstract InternalCursor cursor(List<KeyVersion> history, Direction direction);

  /** The versions that this kind of cursor shows. */
  protected List<KeyVersion> shown(List<KeyVersion> history) {
    return history;
  }

  protected List<Direction> directions() {
    return List.of(Direction.values());
  }

  @Property(tries = 60, seed = "1")
  public void walksFromAnyBoundAsASortedListDoes(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 1500) int length) {
    Random random = new Random(seed);
    List<KeyVersion> history = Samples.history(random, length);
    List<byte[]> bounds = new ArrayList<>(List.of(new byte[0], new byte[] {0}, new byte[] {1}));
    for (int i = 0; i < 12; i++) {
      bounds.add(StoredKey.of(StoredKey.DEFAULT_KEYSPACE, Samples.key(random)));
      bounds.add(history.get(random.nextInt(length)).key());
    }
    for (Direction direction : directions()) {
      InternalCursor model = new ListCursor(shown(history), direction);
      InternalCursor cursor = cursor(history, direction);
      for (byte[] bound : bounds) {
        assertThat(comparable(KeyVersion.drain(cursor, bound), direction))
            .isEqualTo(comparable(KeyVersion.drain(model, bound), direction));
        // Leave it in the middle, since a seek must work from anywhere.
        if (cursor.seek(history.get(0).key())) {
          cursor.next();
        }
      }
    }
  }

  /** Backward, the order of one key's versions is free: sort those, and only those. */
  private static List<KeyVersion> comparable(List<KeyVersion> versions, Direction direction) {
    List<KeyVersion> result = new ArrayList<>(versions);
    for (int from = 0, to = 0; direction == Direction.BACKWARD && from < result.size(); from = to) {
      while (to < result.size() && result.get(to).keyHex().equals(result.get(from).keyHex())) {
        to++;
      }
      result.subList(from, to).sort(KeyVersion.ORDER);
    }
    return result;
  }
}
