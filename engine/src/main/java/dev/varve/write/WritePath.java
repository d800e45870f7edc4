package dev.varve.write;

import static java.util.Objects.requireNonNull;

import dev.varve.memtable.Memtable;
import dev.varve.task.Health;
import dev.varve.tree.Manifest;
import dev.varve.tree.Timeline;
import dev.varve.tree.Views;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The one path of a write: log, memtable, and then the sequence number that makes it visible. A
 * reader therefore sees all of a batch or none of it, and nothing that is not as durable as
 * promised.
 *
 * <p>Writers queue their batches and then contend for one lock. Whoever gets it commits everything
 * in the queue with one write and one sync, so the others mostly find their work done. The lock
 * also makes its holder the one writer of the log and of the active memtable.
 */
public final class WritePath {
  private static final int MAX_GROUP_BYTES = 1 << 20;

  private static final class Pending {
    final byte[] batch;
    @Nullable Pending next;
    boolean committed;

    Pending(byte[] batch) {
      this.batch = batch;
    }
  }

  private final Journal journal;
  private final Views views;
  private final Timeline timeline;
  private final BackPressure backPressure;
  private final Health health;
  private final long memtableBytes;
  private final ReentrantLock lock;
  private final Queue<Pending> queue = new ConcurrentLinkedQueue<>();

  private final AtomicLong bytesWritten = new AtomicLong();

  /** Writes up to this sequence number should leave the active memtable at the next chance. */
  private volatile long freezeWanted;

  private long frozenSequence;

  public WritePath(
      Journal journal,
      Views views,
      Timeline timeline,
      BackPressure backPressure,
      Health health,
      long memtableBytes) {
    this.journal = journal;
    this.views = views;
    this.timeline = timeline;
    this.backPressure = backPressure;
    this.health = health;
    this.memtableBytes = memtableBytes;
    this.frozenSequence = timeline.visible();
    // With syncs, a writer that barged ahead would start the next one before the group had formed.
    this.lock = new ReentrantLock(journal.syncsEveryWrite());
  }

  /** Commits an encoded batch, which the caller must not touch meanwhile. */
  public void write(byte[] batch) {
    health.checkWritable();
    if (batch.length == 0) {
      return;
    }
    Batches.checkFitsHeap(batch);
    Pending mine = new Pending(batch);
    // A lone writer skips the queue. With syncs that would gain nothing, and would split groups.
    boolean alone = !lock.isFair() && lock.tryLock();
    if (!alone) {
      queue.add(mine);
      lock.lock();
    }
    try {
      while (!mine.committed) {
        health.checkWritable();
        commitGroup(alone ? mine : requireNonNull(queue.poll()));
      }
    } catch (RuntimeException | Error e) {
      health.fail(e);
      throw e;
    } finally {
      lock.unlock();
    }
  }

  private void commitGroup(Pending first) {
    long bytes = gatherBehind(first);
    backPressure.pace(bytes);
    if (views.current().active().bytes() + bytes > memtableBytes || freezeWanted > frozenSequence) {
      freezeWhenThereIsRoom();
    }
    for (Pending member = first; member != null; member = member.next) {
      journal.append(member.batch);
    }
    journal.commit();

    Memtable memtable = views.current().active();
    long sequence = timeline.visible();
    for (Pending member = first; member != null; member = member.next) {
      sequence = Batches.apply(member.batch, sequence, memtable);
    }
    timeline.publish(sequence);
    for (Pending member = first; member != null; member = member.next) {
      member.committed = true;
    }
    bytesWritten.setOpaque(bytesWritten.getPlain() + bytes);
  }

  /** Chains queued batches to the first, and returns the size of the group. */
  private long gatherBehind(Pending first) {
    long bytes = first.batch.length;
    long limit = Math.min(MAX_GROUP_BYTES, memtableBytes / 8);
    for (Pending last = first; bytes < limit && !queue.isEmpty(); last = last.next) {
      last.next = requireNonNull(queue.poll());
      bytes += last.next.batch.length;
    }
    return bytes;
  }

  private void freezeWhenThereIsRoom() {
    if (!views.current().active().isEmpty()) {
      backPressure.awaitRoom();
      freeze();
    }
  }

  private void freeze() {
    journal.seal();
    frozenSequence = timeline.visible();
    views.freeze(new Memtable(memtableBytes));
  }

  /** Makes the log durable. */
  public void syncLog() {
    exclusively(
        () -> {
          health.checkWritable();
          if (journal.sealedUnsynced()) {
            backPressure.awaitRoom();
          }
          journal.sync();
        });
  }

  /** Hands every write so far to the flush. */
  public void freezeNow() {
    exclusively(
        () -> {
          health.checkWritable();
          freezeWhenThereIsRoom();
        });
  }

  /**
   * Hands the writes up to {@code sequence} to the flush, now if that takes no waiting and
   * otherwise at the next write. For background tasks: the lock's holder may be waiting for them.
   */
  public void freezeSoon(long sequence) {
    freezeWanted = sequence;
    if (!lock.isHeldByCurrentThread() && lock.tryLock()) {
      try {
        exclusively(
            () -> {
              if (sequence > frozenSequence && health.isWritable() && backPressure.hasRoom()) {
                freeze();
              }
            });
      } finally {
        lock.unlock();
      }
    }
  }

  /** Hands the last writes to the flush, and closes the log. The store must be closing. */
  public void close() {
    exclusively(
        () -> {
          try (journal) {
            backPressure.awaitFlush();
            if (!health.hasFailed() && !views.current().active().isEmpty()) {
              freeze();
            }
          }
        });
  }

  /** A failure is recorded under the lock, so that nobody writes to a log that is in doubt. */
  private void exclusively(Runnable action) {
    lock.lock();
    try {
      action.run();
    } catch (RuntimeException | Error e) {
      health.fail(e);
      throw e;
    } finally {
      lock.unlock();
    }
  }

  /** The live log, and how much of it acknowledged writes fill. */
  public Optional<Manifest.LogEntry> liveLog() {
    lock.lock();
    try {
      return health.hasFailed() ? Optional.empty() : journal.extent();
    } finally {
      lock.unlock();
    }
  }

  public long bytesWritten() {
    return bytesWritten.get();
  }
}
