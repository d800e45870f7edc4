package dev.varve.cli.explore;

import dev.varve.api.TableInfo;
import dev.varve.cli.store.DirectoryTarget;
import dev.varve.cli.store.History;
import dev.varve.cli.store.OpenStore;
import dev.varve.cli.store.Target;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps up with a store that another process writes. A read-only store shows one moment, so this
 * opens it again and again.
 */
final class Follower {
  private static final long MIN_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  /**
   * Each look replays the logs and counts the keys. It rests this many times as long, to leave the
   * machine to the writer.
   */
  private static final int REST_PER_WORK = 4;

  /** Keys expire with no write, so even a quiet store counts as changed this often. */
  private static final long REFRESH_NANOS = TimeUnit.SECONDS.toNanos(10);

  private record Moment(long sequence, List<TableInfo> tables) {}

  final History history = new History();
  private final DirectoryTarget target;
  private Moment seen;
  private long nextLookNanos = System.nanoTime();
  private long seenNanos = nextLookNanos;
  private @Nullable RuntimeException failure;

  Follower(DirectoryTarget target) {
    this.target = target;
    this.seen = moment();
    history.compareWith(target.open(Target.Intent.READ).inspector(), true);
  }

  private Moment moment() {
    OpenStore store = target.open(Target.Intent.READ);
    return new Moment(store.inspector().lastSequence(), store.db().tables());
  }

  /** The same object for as long as nothing has changed. */
  Object revision() {
    return seen;
  }

  /**
   * Runs {@code redraw}, whose time counts as work, if the store has changed. After a look has
   * failed, it throws until one succeeds.
   */
  void catchUp(Runnable redraw) {
    long start = System.nanoTime();
    if (start - nextLookNanos < 0) {
      if (failure != null) {
        throw failure;
      }
      return;
    }
    try {
      target.release();
      Moment now = moment();
      if (failure != null || !now.equals(seen) || start - seenNanos > REFRESH_NANOS) {
        seen = now;
        seenNanos = start;
        history.compareWith(target.open(Target.Intent.READ).inspector(), false);
        redraw.run();
      }
      failure = null;
    } catch (RuntimeException e) {
      failure = e;
      throw e;
    } finally {
      nextLookNanos =
          System.nanoTime()
              + Math.max(MIN_INTERVAL_NANOS, REST_PER_WORK * (System.nanoTime() - start));
    }
  }
}
