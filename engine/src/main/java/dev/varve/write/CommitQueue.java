package dev.varve.write;

import dev.varve.api.FlushReason;
import dev.varve.manifest.VersionEdit;
import dev.varve.memtable.Memtable;
import dev.varve.task.Mutex;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import dev.varve.version.VersionSet;
import dev.varve.wal.Batch;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The one path of a write, and the owner of the write lock. {@link #write} has the steps in order:
 * queue, check, make room, log, insert, publish. A reader therefore sees all of a batch or none of
 * it, and nothing that is not as durable as promised.
 *
 * <p>This is group commit. Writers queue their batches and then contend for the lock. Whoever gets
 * it is the leader, and commits a group from the queue with at most one sync, so the others mostly
 * find their work done. A write that has left the queue is done before the leader lets go of the
 * lock, whether it was applied, turned away or failed.
 *
 * <p>A write that needs no sync and finds the lock free skips the queue, and leads its own group.
 * The holder of the lock is the only writer of the log and of the active memtable.
 */
public final class CommitQueue {
  private static final int MAX_GROUP_BYTES = 1 << 20;

  /** A batch on its way. Its state belongs to the holder of the write lock. */
  private static final class Write {
    Batch batch;
    final Preconditions preconditions;

    /** The next write of its group. */
    @Nullable Write next;

    boolean done;
    boolean applied;
    @Nullable Throwable failure;

    Write(Batch batch, Preconditions preconditions) {
      this.batch = batch;
      this.preconditions = preconditions;
    }
  }

  private final Mutex writeLock;
  private final Queue<Write> queue = new ConcurrentLinkedQueue<>();
  private final VersionSet versions;
  private final WalManager wal;
  private final MemtableSwitcher switcher;
  private final MemtableInserter inserter;
  private final CommitRecorder feeds;
  private final LongSupplier commitTime;
  private final StoreStatus status;
  private final AtomicLong bytesWritten = new AtomicLong();
  private final AtomicLong writes = new AtomicLong();

  public CommitQueue(
      VersionSet versions,
      WalManager wal,
      MemtableSwitcher switcher,
      CommitRecorder feeds,
      Scheduler scheduler,
      StoreStatus status) {
    // Synced writes use a fair lock, so that followers have time to queue and share one sync.
    this.writeLock = scheduler.newMutex(wal.syncsEveryWrite());
    this.versions = versions;
    this.wal = wal;
    this.switcher = switcher;
    this.feeds = feeds;
    this.inserter = MemtableInserter.ofStore(versions);
    LongSupplier clock = scheduler::currentTimeMillis;
    this.commitTime = () -> versions.snapshots().commitTime(clock);
    this.status = status;
  }

  /** Commits a batch if its preconditions hold, and returns whether they did. */
  public boolean write(Batch batch, Preconditions preconditions) {
    Write mine = new Write(batch, preconditions);
    // A synced write always queues, so that it can share its sync with others.
    boolean queued = wal.syncsEveryWrite() || !writeLock.tryLock();
    if (queued) {
      queueAndLock(mine);
    }
    try {
      while (!mine.done) {
        commitGroup(queued ? queue.remove() : mine);
      }
    } finally {
      writeLock.unlock();
    }
    if (mine.failure instanceof RuntimeException e) {
      throw e;
    } else if (mine.failure instanceof Error e) {
      throw e;
    }
    return mine.applied;
  }

  private void commitGroup(Write leader) {
    boolean mayBeInLog = false;
    try {
      status.checkWritable();
      if (checkAndStamp(leader)) {
        long bytes = addFollowers(leader);
        if (feeds.isRecording()) {
          bytes = recordForFeeds(leader);
        }
        Memtable memtable = switcher.makeRoomForWrite(bytes);
        mayBeInLog = true;
        appendToLog(leader);
        long sequence = insert(leader, memtable);
        versions.publish(sequence);
        bytesWritten.setOpaque(bytesWritten.getPlain() + bytes);
      }
      finish(leader, null);
    } catch (RuntimeException | Error e) {
      if (mayBeInLog) {
        status.fail(e); // Nothing may follow a part of a group.
      }
      finish(leader, e);
    }
  }

  private void queueAndLock(Write mine) {
    queue.add(mine);
    try {
      writeLock.lock();
    } catch (RuntimeException | Error e) {
      // Left in the queue, the write could be committed after later writes of this thread.
      queue.remove(mine);
      throw e;
    }
  }

  /**
   * Checks a write's preconditions, and stamps its lifetimes and merge operands with the group's
   * time. Returns false, and marks the write done, if it is refused or empty. An exception here
   * fails only this write, since nothing has been logged yet.
   */
  private boolean checkAndStamp(Write write) {
    try {
      boolean holds = write.preconditions.hold(commitTime);
      if (holds && write.batch.needsTime()) {
        Batch.stamp(write.batch.bytes(), commitTime.getAsLong());
      }
      write.applied = holds;
    } catch (RuntimeException | Error e) {
      write.failure = e;
    }
    write.done = !write.applied || write.batch.writes() == 0;
    return !write.done;
  }

  /** Chains queued writes to the leader's, and returns the size of the group. */
  private long addFollowers(Write leader) {
    long limit = Math.min(MAX_GROUP_BYTES, switcher.memtableLimit() / 8);
    long bytes = leader.batch.length();
    Write last = leader;
    for (Write next = queue.peek();
        next != null && bytes < limit && !dependsOnGroup(next, leader);
        next = queue.peek()) {
      if (queue.remove(next) && checkAndStamp(next)) {
        last.next = next;
        last = next;
        bytes += next.batch.length();
      }
    }
    return bytes;
  }

  /**
   * Whether the candidate's preconditions read a key that the group writes. The group is not in the
   * memtable yet, so such a candidate must wait for the next group.
   */
  private static boolean dependsOnGroup(Write candidate, Write leader) {
    Preconditions.Reads reads = candidate.preconditions.reads();
    for (Write member = leader; reads != null && member != null; member = member.next) {
      if (reads.areAffectedBy(member.batch.bytes())) {
        return true;
      }
    }
    return false;
  }

  /** Adds to each batch the copy that change feeds keep, and returns the new size of the group. */
  private long recordForFeeds(Write leader) {
    CommitRecorder.Group group = feeds.beginGroup(commitTime.getAsLong());
    long bytes = 0;
    for (Write member = leader; member != null; member = member.next) {
      member.batch = group.record(member.batch, member.preconditions.keyspaces());
      bytes += member.batch.length();
    }
    return bytes;
  }

  /** Logs one record for each batch, and then flushes or syncs the log once for the group. */
  private void appendToLog(Write leader) {
    long sequence = versions.lastSequence();
    for (Write member = leader; member != null; member = member.next) {
      wal.append(member.batch, sequence);
      sequence += member.batch.writes();
    }
    wal.commit(sequence);
  }

  /** Returns the group's last sequence number. No reader sees the group until that is published. */
  private long insert(Write leader, Memtable memtable) {
    long sequence = versions.lastSequence();
    for (Write member = leader; member != null; member = member.next) {
      sequence = inserter.insert(member.batch.bytes(), sequence, memtable);
      writes.setOpaque(writes.getPlain() + 1);
    }
    memtable.publish(sequence);
    return sequence;
  }

  /** Marks the group's writes as done, and releases the commit's time so that expiry can go on. */
  private void finish(Write leader, @Nullable Throwable failure) {
    versions.snapshots().endCommit();
    for (Write member = leader; member != null; member = member.next) {
      member.failure = failure != null ? failure : member.failure;
      member.done = true;
    }
  }

  /**
   * Runs the work while no write can be made. It is given the switcher, which only the holder of
   * the write lock may use.
   */
  public <T extends @Nullable Object> T exclusively(Function<MemtableSwitcher, T> work) {
    return writeLock.locked(() -> work.apply(switcher));
  }

  /** The same for work with no result. */
  public void runExclusively(Consumer<MemtableSwitcher> work) {
    writeLock.runLocked(() -> work.accept(switcher));
  }

  /** The same, but it gives up if the lock is not free within the limit, and returns false. */
  public boolean tryExclusively(Duration limit, Consumer<MemtableSwitcher> work) {
    if (!(limit.isZero() ? writeLock.tryLock() : writeLock.tryLock(limit))) {
      return false;
    }
    try {
      work.accept(switcher);
      return true;
    } finally {
      writeLock.unlock();
    }
  }

  /** Flushes every write so far, and waits for that. Later writes go on meanwhile. */
  public void flush() {
    switcher.awaitFlushed(writeLock.locked(() -> switcher.freeze(FlushReason.REQUESTED)));
  }

  /**
   * Hands the writes up to {@code sequence} to the flush: now if that takes no waiting, and
   * otherwise at the next write. For background tasks, which the lock's holder may be waiting for.
   */
  public void requestFlush(long sequence) {
    switcher.wantFlush(sequence);
    tryExclusively(Duration.ZERO, MemtableSwitcher::freezeIfWanted);
  }

  /** The live log, and how much of it acknowledged writes fill. After a failure that is unknown. */
  public VersionEdit.@Nullable LogEntry liveLog() {
    return writeLock.locked(() -> status.hasFailed() ? null : wal.liveLog());
  }

  /** The size at which the active memtable is full. */
  public long memtableLimit() {
    return switcher.memtableLimit();
  }

  public long writes() {
    return writes.get();
  }

  public long bytesWritten() {
    return bytesWritten.get();
  }
}
