package dev.varve.cli.explore;

import dev.varve.api.TableInfo;
import dev.varve.cli.store.DirectoryTarget;
import dev.varve.cli.store.History;
import dev.varve.cli.store.OpenStore;
import dev.varve.cli.store.Target;
import java.util.List;
import java.util.concurrent.TimeUnit;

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

  private record Moment(long sequence, List<TableInfo> tables) {}

  final History history = new History();
  private final DirectoryTarget target;
  private Moment seen;
  private long nextLookNanos = System.nanoTime();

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
   * Returns whether the store has changed. If so it has run {@code redraw}, whose time counts as
   * work.
   */
  boolean catchUp(Runnable redraw) {
    long start = System.nanoTime();
    if (start - nextLookNanos < 0) {
      return false;
    }
    try {
      target.release();
      Moment now = moment();
      if (now.equals(seen)) {
        return false;
      }
      seen = now;
      history.compareWith(target.open(Target.Intent.READ).inspector(), false);
      redraw.run();
      return true;
    } finally {
      nextLookNanos =
          System.nanoTime()
              + Math.max(MIN_INTERVAL_NANOS, REST_PER_WORK * (System.nanoTime() - start));
    }
  }
}
