package dev.varve.write;

import static java.util.Objects.requireNonNull;

import dev.varve.batch.Draft;
import dev.varve.batch.Guard;
import dev.varve.memtable.Memtable;
import dev.varve.read.ReadPath;
import dev.varve.task.Health;
import dev.varve.tree.Manifest;
import dev.varve.tree.Timeline;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;

/**
 * The one path of a write: log, memtable, and then the sequence number that makes it visible. A
 * reader therefore sees all of a batch or none of it, and nothing that is not as durable as
 * promised.
 *
 * <p>Writers queue their batches and then contend for one lock. Whoever gets it commits everything
 * in the queue with one write and one sync, so the others mostly find their work done.
 */
public final class WritePath {
  private static final int MAX_GROUP_BYTES = 1 << 20;

  private final WriteLock lock;
  private final Journal journal;
  private final Rotation rotation;
  private final Timeline timeline;
  private final Health health;
  private final Admission admission;
  private final LongSupplier clock;
  private final Queue<Pending> queue = new ConcurrentLinkedQueue<>();
  private final AtomicLong bytesWritten = new AtomicLong();

  public WritePath(
      WriteLock lock,
      Journal journal,
      Rotation rotation,
      Timeline timeline,
      Health health,
      ReadPath reads,
      LongSupplier clock) {
    this.lock = lock;
    this.journal = journal;
    this.rotation = rotation;
    this.timeline = timeline;
    this.health = health;
    this.admission = new Admission(reads);
    this.clock = clock;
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
    if (journal.syncsEveryWrite() || !lock.tryRun(() -> commitGroup(mine))) {
      queue.add(mine);
      lock.run(
          () -> {
            while (!mine.done) {
              commitGroup(requireNonNull(queue.poll()));
            }
          });
    }
    if (mine.refusal != null) {
      throw mine.refusal;
    }
    return mine.applied;
  }

  private void commitGroup(Pending first) {
    health.checkWritable();
    if (!admission.admit(first)) {
      return;
    }
    long bytes = gatherBehind(first, Math.min(MAX_GROUP_BYTES, rotation.memtableLimit() / 8));
    Memtable memtable = rotation.memtableFor(bytes);
    for (Pending member = first; member != null; member = member.next) {
      journal.append(member.batch);
    }
    journal.commit();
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

  /** Makes the log durable. */
  public void syncLog() {
    lock.run(
        () -> {
          health.checkWritable();
          rotation.awaitSealedLog();
          journal.sync();
        });
  }

  /** The live log, and how much of it acknowledged writes fill. */
  public Optional<Manifest.LogEntry> liveLog() {
    AtomicReference<Optional<Manifest.LogEntry>> live = new AtomicReference<>();
    lock.run(() -> live.set(health.hasFailed() ? Optional.empty() : journal.extent()));
    return requireNonNull(live.get());
  }

  public long bytesWritten() {
    return bytesWritten.get();
  }
}
