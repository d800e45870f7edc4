package dev.varve.db;

import static java.util.Objects.requireNonNull;

import dev.varve.Inspector;
import dev.varve.api.Ingestion;
import dev.varve.api.Keyspace;
import dev.varve.api.KeyspaceLoader;
import dev.varve.base.Bytes;
import dev.varve.base.Deadlines;
import dev.varve.base.Direction;
import dev.varve.base.InternalCursor;
import dev.varve.base.Limits;
import dev.varve.base.StoredKey;
import dev.varve.memtable.Memtable;
import dev.varve.sstable.BlockReader;
import dev.varve.sstable.ReadPattern;
import dev.varve.version.Lookup;
import dev.varve.version.ReadState;
import dev.varve.version.ReadView;
import dev.varve.version.TableFile;
import dev.varve.wal.BatchWriter;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * A user's ingestion. Its puts go to an {@link ExternalSorter}, whose tables lie in the store's
 * directory unlisted, where the next opening would delete them. One edit of the manifest then adds
 * them all, under one new sequence number.
 */
public final class DbIngestion implements Ingestion {

  private static final int MAX_STEP_BYTES = 32 << 10;

  private final Db db;
  private final OpenReads reads;
  private final CommitQueue commits;
  private final DiskFullHandler disk;
  private final Reservations reservations;
  private final ExternalSorter sorter;
  private final OpenReads.Hold hold;
  private final Set<KeyspaceData> keyspaces = new LinkedHashSet<>();

  /** Those of the keyspaces that the commit will create. Their names go in with the data. */
  private final Set<KeyspaceData> toName = new LinkedHashSet<>();

  private long namesAdded;

  /** The latest puts. They go to the sorter together, since each step costs two memory fences. */
  private final BatchWriter puts = BatchWriter.forIngestion();

  private final long stepBytes;
  private final KeyspaceLoader own = new Loader(StoredKey.DEFAULT_KEYSPACE);

  DbIngestion(
      Db db,
      CommitQueue commits,
      DiskFullHandler disk,
      Reservations reservations,
      ExternalSorter sorter) {
    this.db = db;
    this.reads = db.defaultKeyspace().reads;
    this.commits = commits;
    this.disk = disk;
    this.reservations = reservations;
    this.sorter = sorter;
    this.stepBytes = Math.min(MAX_STEP_BYTES, db.tableSettings().sizes().memtableBytes() / 16);
    db.beginFileWork();
    try {
      this.hold = reads.holdForIngestion(this, () -> discard(sorter, db));
    } catch (OutOfMemoryError e) {
      db.endFileWork();
      throw e;
    }
  }

  /** The store does not finish closing before this, as an ingestion writes to its directory. */
  private static void discard(ExternalSorter sorter, Db db) {
    try {
      sorter.discard();
    } finally {
      db.endFileWork();
    }
  }

  @Override
  public void put(byte[] key, byte[] value) {
    own.put(key, value);
  }

  @Override
  public void put(byte[] key, byte[] value, Instant deadline) {
    own.put(key, value, deadline);
  }

  @Override
  public KeyspaceLoader keyspace(Keyspace keyspace) {
    return loaderOf(db.defaultKeyspace().sibling(keyspace).keyspace);
  }

  @Override
  public KeyspaceLoader keyspace(String name) {
    hold.checkOpen();
    Optional<Keyspace> existing = db.keyspaces().find(name);
    if (existing.isPresent()) {
      return keyspace(existing.get());
    }
    KeyspaceData keyspace = db.keyspaces().reserve(name).keyspace;
    toName.add(keyspace);
    return loaderOf(keyspace);
  }

  private KeyspaceLoader loaderOf(KeyspaceData keyspace) {
    keyspace.checkNotDropped();
    keyspaces.add(keyspace);
    return new Loader(keyspace.id);
  }

  private final class Loader implements KeyspaceLoader {
    private final int keyspace;

    Loader(int keyspace) {
      this.keyspace = keyspace;
    }

    @Override
    public void put(byte[] key, byte[] value) {
      checkPut(value);
      puts.add(keyspace, key, value);
      stepIfFull();
    }

    @Override
    public void put(byte[] key, byte[] value, Instant deadline) {
      checkPut(value);
      puts.addExpiring(keyspace, key, value, Deadlines.at(deadline));
      stepIfFull();
    }
  }

  private void checkPut(byte[] value) {
    hold.checkOpen();
    int length = requireNonNull(value, "value").length;
    Limits.checkFitsHeap(length, 1, length);
  }

  private void stepIfFull() {
    if (puts.bytes() >= stepBytes) {
      step(
          false,
          () -> {
            sortPuts();
            return 0L;
          });
    }
  }

  private void sortPuts() {
    sorter.add(puts.reader());
    puts.clear();
  }

  /** The names come last, since they sort last and would make sorted input look unsorted. */
  private List<TableFile> sortedTables() {
    toName.forEach(keyspace -> puts.addAll(KeyspaceRegistry.batchNaming(keyspace)));
    sortPuts();
    namesAdded += toName.size();
    toName.clear();
    return sorter.finish();
  }

  /** Sorts what has been put, and looks each key up in the store. */
  public Inspector.IngestionSummary summarize() {
    return step(
        false,
        () -> {
          List<TableFile> tables = sortedTables();
          ReadState state = reads.versions.acquire();
          try {
            ReadView view = ReadView.latest(state, reads.versions.lastSequence());
            long replaced = tables.stream().mapToLong(table -> countPresent(table, view)).sum();
            byte[] duplicate = sorter.duplicateKey();
            return new Inspector.IngestionSummary(
                replaced, duplicate == null ? null : StoredKey.userKey(duplicate));
          } finally {
            reads.versions.release(state.version());
          }
        });
  }

  private long countPresent(TableFile table, ReadView view) {
    if (view.state().memtables().stream().allMatch(Memtable::isEmpty)
        && view.version().runs().stream()
            .allMatch(run -> run.overlapping(table.span()).isEmpty())) {
      return 0;
    }
    Lookup lookup = new Lookup();
    InternalCursor entry =
        table
            .reader()
            .cursor(Direction.FORWARD, ReadPattern.once(1, Long.MAX_VALUE), new BlockReader());
    long present = 0;
    for (boolean more = entry.seek(Bytes.empty()); more; more = entry.next()) {
      present += lookup.contains(view, entry.copyKey(), reads.clock) ? 1 : 0;
    }
    return present;
  }

  @Override
  public long commit() {
    return step(
        true,
        () -> {
          List<TableFile> tables = sortedTables();
          if (!tables.isEmpty()) {
            addToStore(tables);
          }
          return tables.stream().mapToLong(table -> table.properties().keys()).sum() - namesAdded;
        });
  }

  /**
   * The tables go in without the log. A replay numbers the log's writes on from the tables', so all
   * earlier writes are flushed first, and later ones wait.
   */
  private void addToStore(List<TableFile> tables) {
    disk.checkWritable();
    disk.awaitRoomAfterIngestion();
    commits.flush(); // Most of it, while others can still write.
    reservations.awaitPermissionForAnyKey();
    commits.runExclusively(
        switcher -> {
          switcher.flushAll();
          keyspaces.forEach(KeyspaceData::checkNotDropped);
          Memtable fresh = switcher.newMemtable();
          // From here on the manifest may list them, even if the commit fails.
          sorter.forget();
          reads.versions.applyIngestion(tables, fresh);
        });
    db.noteIngestion();
  }

  private <T> T step(boolean last, Supplier<T> work) {
    hold.beginStep();
    try {
      return work.get();
    } catch (RuntimeException | Error e) {
      hold.close("the ingestion has failed");
      throw e;
    } finally {
      if (last) {
        hold.close("the ingestion has ended");
      }
      hold.endStep(false);
    }
  }

  @Override
  public void close() {
    hold.close("the ingestion has ended");
  }
}
