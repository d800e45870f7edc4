package dev.varve.cli.experiment;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.api.StoreAccess;
import dev.varve.base.Deadlines;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.UserError;
import dev.varve.cli.store.BulkWriter;
import dev.varve.cli.store.Target;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;

/** An endless series of distinct, readable keys in scattered order, the same each time. */
public final class KeyGenerator {
  private static final List<String> ANIMALS =
      List.of(
          "ant bee crab deer eel fox goat hare ibis jay koala lynx mole newt otter puma quail robin seal toad urchin vole wolf xerus yak zebra"
              .split(" ", -1));

  /** The keys of one round: each animal with each of 10,000 numbers. */
  private static final long ROUND = 10_000L * ANIMALS.size();

  /** It has no factor in common with {@link #ROUND}, so a round visits each of its keys once. */
  private static final long STRIDE = 160_691;

  /** What a fill does. The last two go round the keys that earlier fills have made. */
  public enum Mode {
    NEW,
    OVERWRITE,
    DELETE
  }

  /** Where in a round the series starts. */
  private long offset;

  private long next;
  private long made;
  private long nextOverwritten;
  private long nextDeleted;
  private long writes;

  /** The key at this place in the series, such as {@code otter-0417}. */
  public static String key(long index) {
    return key(index, 0);
  }

  private static String key(long index, long offset) {
    long place = (offset + (index % ROUND + 1) * STRIDE) % ROUND;
    return Screen.format(
        "%s-%04d", ANIMALS.get((int) (place / 10_000)), index / ROUND * 10_000 + place % 10_000);
  }

  /** Starts the series again, so that the next fill overwrites its first keys. */
  public void rewind() {
    next = 0;
  }

  /** Goes over to the series of this seed, unless it is there already. At first the seed is 0. */
  public void seed(long seed) {
    long chosen = seed == 0 ? 0 : new SplittableRandom(seed).nextLong(ROUND);
    if (chosen != offset) {
      offset = chosen;
      next = made = nextOverwritten = nextDeleted = 0;
    }
  }

  /** Forgets every fill. */
  public void reset() {
    offset = next = made = writes = nextOverwritten = nextDeleted = 0;
  }

  /** Writes the next keys. Each put has a value that no earlier fill has used. */
  public void fill(Target target, String keyspace, Mode mode, long count, AtomicLong done) {
    UserError.check(mode == Mode.NEW || made > 0, "fill in some new keys first");
    BulkWriter writer = new BulkWriter(target);
    StoreAccess into = target.open(Target.Intent.CREATE).creating(keyspace);
    for (long i = 0; i < count && !Thread.currentThread().isInterrupted(); i++) {
      if (mode == Mode.DELETE) {
        into.delete(key(nextDeleted++ % made, offset).getBytes(UTF_8));
      } else {
        writer.put(
            into,
            key(mode == Mode.NEW ? next++ : nextOverwritten++ % made, offset).getBytes(UTF_8),
            ("v" + ++writes).getBytes(UTF_8),
            Deadlines.NEVER);
      }
      made = Math.max(made, next);
      done.lazySet(i + 1);
    }
    writer.finish();
  }
}
