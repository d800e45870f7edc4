package dev.varve.db;

import dev.varve.manifest.VersionEdit;
import dev.varve.memtable.Memtable;
import dev.varve.task.Mutex;
import dev.varve.task.StoreStatus;
import dev.varve.version.ReadState;
import dev.varve.version.ReadView;
import dev.varve.version.VersionSet;
import dev.varve.wal.BatchSummary;
import dev.varve.wal.BatchWriter;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The one path of a write: log, memtable, and then the sequence number that makes it visible. A
 * reader therefore sees all of a batch or none of it, and nothing that is not as durable as
 * promised.
 *
 * <p>Even in the modes that log, two writes skip it: an ingestion, and a range deletion on a full
 * disk, which is visible before it is durable.
 *
 * <p>This is group commit. Writers queue their batches and then contend for the write lock. Whoever
 * gets it is the leader, and commits a group from the queue with at most one sync, so the others
 * mostly find their work done.
 *
 * <p>The invariant: a write that has left the queue is done before the leader lets go of the lock,
 * whether it was applied, turned away or failed.
 */
final class CommitQueue {
  private static final int MAX_GROUP_BYTES = 1 << 20;
  private static final int LARGE_BATCH_BYTES = 16 << 10;

  /** A batch of up to this many deletions, one of them a range, may use the disk's reserve. */
  private static final int MAX_FREEING_WRITES = 16;

  /** A batch on its way. Its state belongs to the holder of the write lock. */
  private static final class Write {
    final byte[] batch;
    final Preconditions preconditions;
    final BatchSummary summary;

    /** The next write of its group. */
    @Nullable Write next;

    boolean done;
    boolean applied;
    @Nullable Throwable failure;

    Write(byte[] batch, Preconditions preconditions) {
      this.batch = batch;
      this.preconditions = preconditions;
      this.summary = BatchSummary.of(batch);
    }
  }

  private final VersionSet versions;
  private final WalManager wal;
  private final MemtableSwitcher switcher;
  private final Mutex writeLock;
  private final Reservations reservations;
  private final DiskFullHandler diskFull;
  private final LongSupplier clock;
  private final StoreStatus status;
  private final Consumer<byte[]> summarize = this::summarize;
  private final Queue<Write> queue = new ConcurrentLinkedQueue<>();
  private final AtomicLong bytesWritten = new AtomicLong();
  private final AtomicLong writes = new AtomicLong();
  final LongAdder conflicts = new LongAdder();

  /**
   * The size of the large batches that are on their way. The disk's headroom covers the small ones.
   */
  private final AtomicLong pendingBytes = new AtomicLong();

  /**
   * The group that is being committed. It outlives a leader that the JVM unwinds: see {@link
   * #finishGroup}.
   */
  private @Nullable Write group;

  /** Whether the log or the memtable may have a part of that group. */
  private boolean groupIsHalfWritten;

  CommitQueue(
      Mutex writeLock,
      VersionSet versions,
      WalManager wal,
      MemtableSwitcher switcher,
      Reservations reservations,
      DiskFullHandler diskFull,
      LongSupplier clock,
      StoreStatus status) {
    this.versions = versions;
    this.wal = wal;
    this.switcher = switcher;
    this.reservations = reservations;
    this.diskFull = diskFull;
    this.clock = clock;
    this.writeLock = writeLock;
    this.status = status;
  }

  /** Commits an encoded batch if its preconditions hold, and returns whether they did. */
  boolean write(byte[] batch, Preconditions preconditions) {
    if (batch.length < LARGE_BATCH_BYTES) {
      return write(new Write(batch, preconditions), pendingBytes.get());
    }
    long others = pendingBytes.getAndAdd(batch.length);
    try {
      return write(new Write(batch, preconditions), others);
    } finally {
      pendingBytes.addAndGet(-batch.length);
    }
  }

  /**
   * {@code othersBytes} is what other threads are about to write, which must fit on the disk too.
   */
  private boolean write(Write mine, long othersBytes) {
    byte[] batch = mine.batch;
    // A range deletion is tiny and is how space comes back, so it may use the room that is kept in
    // reserve.
    boolean freesSpace =
        mine.summary.rangeDeletions() > 0
            && mine.summary.onlyDeletes()
            && mine.summary.writes() <= MAX_FREEING_WRITES;
    diskFull.resumeIfPossible();
    if (freesSpace && status.isDiskFull() && deleteWithoutLog(mine)) {
      return mine.applied;
    }
    status.checkWritable();
    MemtableInserter.checkFitsHeap(batch.length, mine.summary);
    if (!freesSpace && batch.length > 0) {
      diskFull.awaitRoom(
          batch.length + othersBytes,
          mine.summary.onlyDeletes(),
          bytesWritten.get() + batch.length + othersBytes);
    }
    reservations.awaitPermission(batch);

    // A lone writer skips the queue. With syncs that would gain nothing, and would split groups.
    boolean queued = wal.syncsEveryWrite() || !writeLock.tryLock();
    if (queued) {
      queue.add(mine);
      lockOrLeaveQueue(mine);
    }
    try {
      finishAbandonedGroup();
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

  /** False if the store has resumed meanwhile, so that the write can go the usual way. */
  private boolean deleteWithoutLog(Write write) {
    writeLock.lock();
    try {
      status.checkOpen();
      if (!status.isDiskFull()) {
        return false;
      }
      write.applied =
          diskFull.deleteWithoutLog(
              memtable -> {
                boolean holds = write.preconditions.hold();
                if (holds) {
                  try {
                    memtable.publish(
                        MemtableInserter.insert(
                            write.batch, versions.lastSequence(), memtable, summarize));
                  } catch (OutOfMemoryError e) {
                    status.fail(e);
                    throw e;
                  }
                  versions.publish(memtable.lastSequence());
                }
                return holds;
              });
      return true;
    } finally {
      writeLock.unlock();
    }
  }

  /** If the previous leader was unwound by an {@link OutOfMemoryError}, its group has failed. */
  private void finishAbandonedGroup() {
    if (group != null) {
      finishGroup(new OutOfMemoryError("Java heap space, in the middle of a write"));
    }
  }

  /**
   * Makes a write that goes straight to the tables. A replay numbers the log's writes on from the
   * tables', so all earlier writes are flushed first, and later ones wait.
   *
   * @param write is given the memtable for the writes after it
   */
  void writeWithoutLog(Preconditions preconditions, Consumer<Memtable> write) {
    checkWritable();
    diskFull.awaitRoomAfterIngestion(bytesWritten.get());
    switcher.flush(); // Most of it, while others can still write.
    reservations.awaitPermissionForAnyKey();
    writeLock.lock();
    try {
      finishAbandonedGroup();
      status.checkWritable();
      switcher.flushUnderLock();
      if (preconditions.hold()) {
        write.accept(switcher.newMemtable());
      }
    } finally {
      writeLock.unlock();
    }
  }

  /** Throws unless the store takes writes, which after a full disk it first tries to. */
  void checkWritable() {
    diskFull.resumeIfPossible();
    status.checkWritable();
  }

  /**
   * Waiting for a lock takes heap. A write that fails for lack of it should not be committed later.
   */
  private void lockOrLeaveQueue(Write mine) {
    try {
      writeLock.lock();
    } catch (OutOfMemoryError e) {
      queue.remove(mine);
      throw e;
    }
  }

  /** Never throws: every member of the group gets the cause. */
  private void commitGroup(Write leader) {
    Throwable failure = null;
    group = leader;
    try {
      status.checkWritable();
      if (checkPreconditions(leader)) {
        long bytes = addFollowers(leader, Math.min(MAX_GROUP_BYTES, switcher.memtableLimit() / 8));
        writeToLogAndMemtable(leader, switcher.makeRoomForWrite(bytes));
        bytesWritten.setOpaque(bytesWritten.getPlain() + bytes);
      }
    } catch (RuntimeException | Error e) {
      failure = e;
    }
    finishGroup(failure);
  }

  /**
   * The leader calls this, or else the next holder of the lock: when the heap is full, the JVM can
   * drop a compiled method's frames without running its {@code catch}.
   */
  private void finishGroup(@Nullable Throwable failure) {
    if (groupIsHalfWritten && failure != null) {
      status.fail(failure); // Nothing may follow a part of a group.
    }
    for (Write member = group; member != null; member = member.next) {
      member.failure = failure != null ? failure : member.failure;
      member.done = true;
    }
    group = null;
    groupIsHalfWritten = false;
  }

  /**
   * Whether there is something to write. If not, the write is done, and the store is none the
   * worse.
   */
  private static boolean checkPreconditions(Write write) {
    try {
      write.applied = write.preconditions.hold();
    } catch (RuntimeException | Error e) {
      write.failure = e;
    }
    write.done = !write.applied || write.batch.length == 0;
    return !write.done;
  }

  /** Chains queued writes to the leader's, and returns the size of the group. */
  private long addFollowers(Write leader, long limit) {
    long bytes = leader.batch.length;
    Write last = leader;
    for (Write next = queue.peek();
        next != null && bytes < limit && !dependsOn(next, leader);
        next = queue.peek()) {
      if (queue.remove(next) && checkPreconditions(next)) {
        last.next = next;
        last = next;
        bytes += next.batch.length;
      }
    }
    return bytes;
  }

  /**
   * The group's writes cannot be read yet, so a condition on one of their keys waits for the next
   * group.
   */
  private static boolean dependsOn(Write candidate, Write leader) {
    Preconditions.Reads reads = candidate.preconditions.reads();
    for (Write member = leader; reads != null && member != null; member = member.next) {
      if (reads.areAffectedBy(member.batch)) {
        return true;
      }
    }
    return false;
  }

  private void writeToLogAndMemtable(Write leader, Memtable memtable) {
    for (Write member = leader; member != null; member = member.next) {
      if (member.summary.hasOperands()) {
        BatchWriter.stampOperands(member.batch, memtable.timeForOperands(clock));
      }
    }
    groupIsHalfWritten = true;
    long sequence = versions.lastSequence();
    for (Write member = leader; member != null; member = member.next) {
      wal.append(member.batch, member.summary, sequence);
      sequence += member.summary.writes();
    }
    wal.commit();
    sequence = versions.lastSequence();
    for (Write member = leader; member != null; member = member.next) {
      sequence = MemtableInserter.insert(member.batch, sequence, memtable, summarize);
      writes.setOpaque(writes.getPlain() + 1);
    }
    memtable.publish(sequence);
    versions.publish(sequence);
  }

  private void summarize(byte[] key) {
    ReadState state = versions.acquire();
    try {
      MemtableInserter.summarize(ReadView.ofWriter(state), state.active(), key);
    } finally {
      versions.release(state.version());
    }
  }

  /** Makes every acknowledged write durable. */
  void syncLog() {
    checkWritable();
    writeLock.lock();
    try {
      status.checkWritable();
      switcher.awaitSealedLog();
      try {
        wal.sync();
      } catch (RuntimeException | Error e) {
        status.fail(e);
        throw e;
      }
    } finally {
      writeLock.unlock();
    }
  }

  /**
   * The live log, and how much of it acknowledged writes fill. Null after a failure, when that is
   * unknown.
   */
  VersionEdit.@Nullable LogEntry liveLog() {
    writeLock.lock();
    try {
      return status.hasFailed() ? null : wal.liveLog();
    } finally {
      writeLock.unlock();
    }
  }

  /** Runs the work while no write can be made, and no memtable switched. */
  <T> T withoutWriters(Supplier<T> work) {
    writeLock.lock();
    try {
      return work.get();
    } finally {
      writeLock.unlock();
    }
  }

  long writes() {
    return writes.get();
  }

  long bytesWritten() {
    return bytesWritten.get();
  }
}
