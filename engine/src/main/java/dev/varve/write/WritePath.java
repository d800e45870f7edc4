package dev.varve.write;

import static java.util.Objects.requireNonNull;

import dev.varve.batch.Draft;
import dev.varve.batch.Guard;
import dev.varve.memtable.Memtable;
import dev.varve.read.ReadPath;
import dev.varve.task.Health;
import dev.varve.tree.Manifest;
import dev.varve.tree.Timeline;
import dev.varve.tree.Views;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;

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

  private final Journal journal;
  private final Views views;
  private final Timeline timeline;
  private final BackPressure backPressure;
  private final Health health;
  private final Admission admission;
  private final LongSupplier clock;
  private final LongSupplier memtableLimit;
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
      ReadPath reads,
      LongSupplier clock,
      LongSupplier memtableLimit) {
    this.journal = journal;
    this.views = views;
    this.timeline = timeline;
    this.backPressure = backPressure;
    this.health = health;
    this.admission = new Admission(reads);
    this.clock = clock;
    this.memtableLimit = memtableLimit;
    this.frozenSequence = timeline.visible();
    // With syncs, a writer that barged ahead would start the next one before the group had formed.
    this.lock = new ReentrantLock(journal.syncsEveryWrite());
  }

  public boolean write(Draft draft) {
    return write(draft.encode(clock), draft.guard());
  }

  /** Commits an encoded batch if its guard holds, and returns whether it did. */
  public boolean write(byte[] batch, Guard guard) {
    health.checkWritable();
    Batches.checkFitsHeap(batch);
    Pending mine = new Pending(batch, guard);
    // A lone writer skips the queue. With syncs that would gain nothing, and would split groups.
    boolean alone = !lock.isFair() && lock.tryLock();
    if (!alone) {
      queue.add(mine);
      lock.lock();
    }
    try {
      while (!mine.done) {
        health.checkWritable();
        Pending first = alone ? mine : requireNonNull(queue.poll());
        if (admission.admit(first)) {
          commitGroup(first);
        }
      }
    } catch (RuntimeException | Error e) {
      health.fail(e);
      throw e;
    } finally {
      lock.unlock();
    }
    if (mine.refusal != null) {
      throw mine.refusal;
    }
    return mine.applied;
  }

  private void commitGroup(Pending first) {
    long memtableBytes = memtableLimit.getAsLong();
    long bytes = gatherBehind(first, Math.min(MAX_GROUP_BYTES, memtableBytes / 8));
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
      member.done = true;
    }
    bytesWritten.setOpaque(bytesWritten.getPlain() + bytes);
  }

  /** Chains queued batches to the first, and returns the size of the group. */
  private long gatherBehind(Pending first, long limit) {
    long bytes = first.batch.length;
    Pending last = first;
    for (Pending next = queue.peek();
        next != null && bytes < limit && !Admission.mustWaitFor(first, next);
        next = queue.peek()) {
      queue.remove();
      if (admission.admit(next)) {
        last.next = next;
        last = next;
        bytes += next.batch.length;
      }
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
    views.freeze(new Memtable(memtableLimit.getAsLong()));
  }

  /** Whether one batch, or a smaller share of memory, has left the memtable over its limit. */
  public boolean isOverfull() {
    return views.current().active().bytes() > memtableLimit.getAsLong();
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
            if (!health.hasFailed() && timeline.visible() > frozenSequence) {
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
