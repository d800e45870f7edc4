package dev.varve.cli.explore;

import dev.varve.api.TableInfo;
import dev.varve.cli.store.DirectoryTarget;
import dev.varve.cli.store.History;
import dev.varve.cli.store.OpenStore;
import dev.varve.cli.store.Target;
import dev.varve.cli.store.WriterHistory;
import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;
import dev.varve.manifest.StoreDirectory;
import java.nio.file.Path;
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

  /** Keys expire with no write, so even a quiet store is drawn again this often. */
  private static final long REFRESH_NANOS = TimeUnit.SECONDS.toNanos(10);

  private record Moment(long sequence, List<TableInfo> tables) {
    static Moment of(Target target) {
      OpenStore store = target.open(Target.Intent.READ);
      return new Moment(store.inspector().lastSequence(), store.db().tables());
    }
  }

  private final WriterHistory writer = new WriterHistory();
  private final DirectoryTarget target;
  private Moment seen;
  private long changes;
  private boolean released;
  private volatile boolean behind;
  private long nextLookNanos = System.nanoTime();
  private long seenNanos = nextLookNanos;
  private @Nullable RuntimeException failure;

  Follower(DirectoryTarget target) {
    this.target = target;
    this.seen = Moment.of(target);
    readHistory();
  }

  History history() {
    return writer.history();
  }

  private void readHistory() {
    Path manifest = target.directory().resolve(StoreDirectory.MANIFEST);
    try (ReadableFile file = target.open(Target.Intent.READ).inspector().openFile(manifest)) {
      writer.readOn(file);
    } catch (CorruptionException e) {
      // The store has just opened, so the writer is in the middle of an edit. The next look has it.
    }
  }

  /** How often a look has found that the writer had done something. */
  long changes() {
    return changes;
  }

  /** Whether the writer is known to have gone past what is shown. Thread-safe. */
  boolean isBehind() {
    return behind;
  }

  /** Closes the store, so that the files which its writer has deleted can go. */
  void release() {
    target.release();
    released = true;
  }

  /** After {@link #release}, the old moment is gone, so this moves on whether or not it follows. */
  void reopen(Runnable redraw) {
    if (released) {
      moveOn(redraw);
      released = false;
    }
  }

  /**
   * Looks at the store, unless it has just done so. If it follows and the store has changed, it
   * runs {@code redraw}, whose time counts as work. After a look has failed, it throws until one
   * succeeds.
   */
  void look(boolean follow, Runnable redraw) {
    long start = System.nanoTime();
    if (start - nextLookNanos < 0) {
      if (failure != null) {
        throw failure;
      }
      return;
    }
    try {
      if (follow) {
        moveOn(redraw);
      } else if (!behind) {
        try (Target now = new DirectoryTarget(target.directory())) {
          behind = !Moment.of(now).equals(seen);
        }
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

  private void moveOn(Runnable redraw) {
    target.release();
    Moment now = Moment.of(target);
    boolean changed = failure != null || !now.equals(seen);
    behind = false;
    if (changed || System.nanoTime() - seenNanos > REFRESH_NANOS) {
      seen = now;
      seenNanos = System.nanoTime();
      changes += changed ? 1 : 0;
      readHistory();
      redraw.run();
    }
  }
}
