package dev.varve.txn;

import static java.util.Objects.requireNonNull;

import dev.varve.base.Deadlines;
import dev.varve.base.Direction;
import dev.varve.base.KeySpan;
import dev.varve.base.Limits;
import dev.varve.base.MergeOperand;
import dev.varve.base.StoredKey;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.error.ConflictException;
import dev.varve.memtable.Memtable;
import dev.varve.read.DbSnapshot;
import dev.varve.read.KeyspaceData;
import dev.varve.read.Lookup;
import dev.varve.read.OpenReads;
import dev.varve.read.ReadViewSource;
import dev.varve.task.Retry;
import dev.varve.util.Bytes;
import dev.varve.util.Printable;
import dev.varve.version.ReadState;
import dev.varve.version.ReadView;
import dev.varve.version.TableFile;
import dev.varve.version.VersionSet;
import dev.varve.wal.Batch;
import dev.varve.wal.BatchReader;
import dev.varve.wal.BatchWriter;
import dev.varve.write.Committer;
import dev.varve.write.MemtableInserter;
import dev.varve.write.Preconditions;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One optimistic transaction: a snapshot, the writes that wait for the commit, and what it has
 * read. It takes no lock until it commits. Then it checks that nothing in its {@link ReadSet} has a
 * version newer than the snapshot, and writes one batch. If the check passes, the result is as if
 * the whole transaction had run at the moment of its commit, which makes it serializable.
 *
 * <p>The writes are kept twice: as the batch, and in a memtable of its own that its reads look into
 * first. For one thread at a time.
 */
final class TransactionState implements ReadViewSource, ReadViewSource.Observer, Committer {
  static final long MAX_BYTES = Math.min(Limits.BATCH_BYTES, Runtime.getRuntime().maxMemory() / 8);

  /** This sizes only the chunks and the filter of the memtable. Most transactions are small. */
  private static final int MEMTABLE_BYTES = 32 << 10;

  private final OpenReads reads;
  private final Committer store;
  private final LongAdder conflicts;
  private final DbSnapshot.Pinned snapshot;
  private final ReadSet readSet = new ReadSet(this::checkRoomFor);
  private final Set<KeyspaceData> keyspaces = new LinkedHashSet<>();
  private BatchWriter writes = new BatchWriter();

  /**
   * The lifetimes that its writes were given. Its own reads count them from the start of the
   * transaction, but the stored deadlines count from the commit.
   */
  private final Set<Long> lifetimes = new HashSet<>();

  /** The keys that it has deleted or put with an expiry, each with its fixed deadline or never. */
  private final Map<ByteBuffer, Long> fixedDeadlines = new HashMap<>();

  private ReadView.@Nullable Uncommitted uncommitted;

  /** The writes since its last read. They go into the memtable only if another read follows. */
  private final Queue<byte[]> unread = new ArrayDeque<>(4);

  private long unreadBytes;

  TransactionState(OpenReads reads, Committer store, LongAdder conflicts) {
    this.reads = reads;
    this.store = store;
    this.conflicts = conflicts;
    this.snapshot = new DbSnapshot.Pinned(reads, true);
  }

  @Override
  public ReadView viewOf(ReadState state, KeyspaceData keyspace) {
    ReadView view = snapshot.viewOf(state, keyspace);
    if (!unread.isEmpty()) {
      indexUnread();
    }
    view = view.with(uncommitted);
    use(keyspace);
    return view;
  }

  private void use(KeyspaceData keyspace) {
    keyspace.checkNotDropped();
    keyspaces.add(keyspace);
  }

  @Override
  public LongSupplier clock(LongSupplier storeClock) {
    return () -> snapshot.millis;
  }

  ReadSet readSet() {
    return readSet;
  }

  @Override
  public Observer observer() {
    return this;
  }

  @Override
  public void noteSpan(KeySpan span) {
    readSet.add(span);
  }

  /**
   * The commit fails if a value that was read has expired by then. A lifetime that this transaction
   * gave cannot have run out, since it starts only at the commit.
   */
  @Override
  public void noteDeadline(byte[] storedKey, long deadline) {
    if (deadline != Deadlines.NEVER && !isProvisional(storedKey, deadline)) {
      readSet.addDeadline(storedKey, deadline);
    }
  }

  /** Whether the key's deadline comes from a lifetime that this transaction gave it. */
  private boolean isProvisional(byte[] storedKey, long deadline) {
    if (!lifetimes.contains(deadline - snapshot.millis)) {
      return false;
    }
    Long fixed = fixedDeadlines.get(ByteBuffer.wrap(storedKey));
    return deadline != (fixed != null ? fixed : deadlineInSnapshot(storedKey));
  }

  private long deadlineInSnapshot(byte[] storedKey) {
    try (VersionSet.Pin pin = reads.versions.pin()) {
      Lookup lookup = new Lookup();
      ReadView view = ReadView.at(pin.state(), snapshot.sequence);
      return lookup.contains(view, storedKey, () -> snapshot.millis)
          ? lookup.deadline()
          : Deadlines.NEVER;
    }
  }

  @Override
  public void noteLookup(Lookup lookup, boolean present) {
    if (lookup.finalSequence() < Trailer.FIRST_UNCOMMITTED) {
      byte[] key = Arrays.copyOf(lookup.key(), lookup.keyLength());
      readSet.addKey(key);
      noteDeadline(key, present ? lookup.deadline() : Deadlines.NEVER);
    }
    // As in the store's memtable, a summary keeps the next read short. It is made on a read and not
    // on a write, because an add or append alone must not depend on the value.
    if (uncommitted != null
        && lookup.operands() >= MergeOperand.MAX_IN_A_ROW
        && Trailer.sequence(lookup.newestTrailer()) >= Trailer.FIRST_UNCOMMITTED) {
      MemtableInserter.insert(requireNonNull(lookup.summary()), uncommitted.memtable());
    }
  }

  /**
   * Buffers a batch. Its conditions are checked against the snapshot. That adds their keys to the
   * read set, so the commit fails if one of them has changed.
   */
  @Override
  public boolean write(Batch batch, Preconditions preconditions) {
    boolean holds = preconditions.hold(() -> snapshot.millis);
    if (holds && (batch.writes() > 0 || preconditions.reads() == null)) {
      checkRoomFor(2L * batch.length());
      checkWritable();
      keyspaces.addAll(preconditions.keyspaces());
      buffer(batch);
    }
    return holds;
  }

  @Override
  public void checkWritable() {
    store.checkWritable();
  }

  @Override
  public long pendingLifetimeOf(int keyspace, byte[] key, long deadline) {
    return isProvisional(StoredKey.of(keyspace, key), deadline) ? deadline - snapshot.millis : 0;
  }

  @Override
  public Retry retrying(Supplier<KeySpan> span) {
    return Retry.NONE;
  }

  private void buffer(Batch batch) {
    try {
      writes.addAll(batch.bytes());
      for (BatchReader write = new BatchReader(batch.bytes()); write.next(); ) {
        if (write.type() == ValueType.EXPIRING_PUT || write.type() == ValueType.DELETE) {
          long deadline =
              write.valueLength() == 0 ? -1 : Bytes.getLong(write.array(), write.valueFrom());
          fixedDeadlines.put(
              ByteBuffer.wrap(write.copyKey()), deadline < 0 ? Deadlines.NEVER : deadline);
        }
      }
      if (batch.needsTime()) {
        Batch.stamp(batch.bytes(), snapshot.millis, lifetimes::add);
      }
      unread.add(batch.bytes());
      unreadBytes += batch.length() + (long) Limits.HEAP_PER_ENTRY * batch.writes();
    } catch (OutOfMemoryError e) {
      throw ended(e);
    }
  }

  private void indexUnread() {
    try {
      Memtable memtable =
          uncommitted == null ? new Memtable(MEMTABLE_BYTES) : uncommitted.memtable();
      long sequence = uncommitted == null ? Trailer.FIRST_UNCOMMITTED : uncommitted.sequence();
      while (!unread.isEmpty()) {
        sequence = MemtableInserter.PLAIN.insert(unread.remove(), sequence, memtable);
      }
      memtable.publish(sequence);
      unreadBytes = 0;
      uncommitted = new ReadView.Uncommitted(memtable, sequence, memtable.rangeTombstones());
    } catch (OutOfMemoryError e) {
      throw ended(e);
    }
  }

  private OutOfMemoryError ended(OutOfMemoryError cause) {
    end("the transaction ran out of memory"); // The two copies may differ now.
    return cause;
  }

  private void checkRoomFor(long more) {
    snapshot.hold.checkOpen();
    long bytes =
        readSet.bytes()
            + writes.bytes()
            + unreadBytes
            + (uncommitted == null ? 0 : uncommitted.memtable().bytes());
    if (bytes + more > MAX_BYTES) {
      throw new IllegalArgumentException(
          "the transaction's reads and writes would take more than its limit of %s, which is an eighth of the heap limit (-Xmx) up to 256 MiB; split it, or use a snapshot to read and an ingestion to load"
              .formatted(Printable.size(MAX_BYTES)));
    }
  }

  /**
   * Ends the transaction, whatever comes of it.
   *
   * @param asOfStart whether other writers have been held back all along. It then counts as having
   *     happened at its start, so a key that it read may have expired since
   */
  void commit(boolean asOfStart) {
    snapshot.hold.checkOpen();
    try {
      if (writes.bytes() > 0) {
        byte[] batch = writes.toArray();
        if (asOfStart) {
          Batch.stamp(batch, snapshot.millis);
        }
        Validation validation = new Validation(!asOfStart);
        if (validation.holdsInTables()) {
          sortMemtables();
          store.write(Batch.of(batch), new Preconditions(List.copyOf(keyspaces), validation));
        }
        if (validation.changedKey != null) {
          conflicts.increment();
          throw conflictOn(validation.changedKey);
        }
      }
    } finally {
      end("the transaction has ended");
    }
  }

  /** Opening a cursor sorts a memtable. That is better done now than under the write lock. */
  private void sortMemtables() {
    for (Memtable memtable : reads.versions.current().memtables()) {
      if (memtable.lastSequence() > snapshot.sequence && readSet.needsCursorOf(memtable)) {
        memtable.cursor(Direction.FORWARD, snapshot.sequence);
      }
    }
  }

  private ConflictException conflictOn(byte[] storedKey) {
    keyspaces.forEach(KeyspaceData::checkNotDropped);
    int id = StoredKey.keyspace(storedKey);
    String name = keyspaces.stream().filter(each -> each.id == id).findAny().orElseThrow().name;
    return new ConflictException(name, StoredKey.userKey(storedKey));
  }

  void end(String reason) {
    snapshot.hold.close(reason);
    uncommitted = null;
    unread.clear();
    writes = new BatchWriter();
  }

  /**
   * Looks for a newer version than the snapshot's in two steps: the tables first, and then, under
   * the write lock, the memtables and whatever has been flushed since. So the lock's holder seldom
   * reads the disk, and there is never a third step. The open snapshot keeps compaction from
   * erasing the sequence numbers that this relies on.
   */
  private final class Validation implements Preconditions.Reads {
    private final boolean expiryConflicts;

    /** Writes up to this number have been checked. */
    private long checkedSequence = snapshot.sequence;

    byte @Nullable [] changedKey;

    Validation(boolean expiryConflicts) {
      this.expiryConflicts = expiryConflicts;
    }

    boolean holdsInTables() {
      if (reads.versions.current().version().flushedSequence() > checkedSequence) {
        try (VersionSet.Pin pin = reads.versions.pin()) {
          for (TableFile table : pin.version().tables()) {
            changedKey =
                changedKey != null ? changedKey : readSet.changedKey(table, checkedSequence);
          }
          checkedSequence = pin.version().flushedSequence();
        }
      }
      return changedKey == null;
    }

    @Override
    public boolean stillHold(LongSupplier commitTime) {
      changedKey = expiryConflicts ? readSet.expiredKey(commitTime) : null;
      // The memtables come first, so that one which is flushed meanwhile is not missed.
      for (Memtable memtable : reads.versions.current().memtables()) {
        changedKey =
            changedKey != null ? changedKey : readSet.changedKey(memtable, checkedSequence);
      }
      return changedKey == null && holdsInTables();
    }

    @Override
    public boolean areAffectedBy(byte[] batch) {
      return readSet.isAffectedBy(batch);
    }
  }
}
