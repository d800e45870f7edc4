package dev.varve.ingest;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Ingestion;
import dev.varve.api.Keyspace;
import dev.varve.api.KeyspaceLoader;
import dev.varve.base.Deadlines;
import dev.varve.base.Direction;
import dev.varve.base.InternalCursor;
import dev.varve.base.Limits;
import dev.varve.base.StoredKey;
import dev.varve.keyspace.KeyspaceRegistry;
import dev.varve.memtable.Memtable;
import dev.varve.read.KeyspaceData;
import dev.varve.read.Lookup;
import dev.varve.read.OpenReads;
import dev.varve.sstable.ReadPattern;
import dev.varve.sstable.block.BlockReader;
import dev.varve.task.StoreStatus;
import dev.varve.util.Bytes;
import dev.varve.version.ReadView;
import dev.varve.version.TableFile;
import dev.varve.version.VersionSet;
import dev.varve.wal.BatchWriter;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A user's ingestion. Its puts go to an {@link ExternalSorter}, whose tables lie in the store's
 * directory unlisted, where the next opening would delete them. One edit of the manifest then adds
 * them all, under one new sequence number.
 */
public final class DbIngestion implements Ingestion {

  private static final int MAX_STEP_BYTES = 32 << 10;

  private final KeyspaceRegistry registry;
  private final OpenReads reads;
  private final IngestionCommitter committer;
  private final ExternalSorter sorter;
  private final OpenReads.Hold hold;
  private final Set<KeyspaceData> keyspaces = new LinkedHashSet<>();

  /** The keyspaces that the commit will create. Their names are ingested along with the data. */
  private final Set<KeyspaceData> toName = new LinkedHashSet<>();

  private long namesAdded;
  private byte[] ownEntries = Bytes.empty();
  private long bytes;

  /** The latest puts. They go to the sorter together, since each step costs two memory fences. */
  private final BatchWriter puts = BatchWriter.forIngestion();

  private final long stepBytes;
  private final KeyspaceLoader own = new Loader(StoredKey.DEFAULT_KEYSPACE);

  public DbIngestion(
      KeyspaceRegistry registry,
      IngestionCommitter committer,
      ExternalSorter sorter,
      StoreStatus status) {
    this.registry = registry;
    this.reads = registry.reads();
    this.committer = committer;
    this.sorter = sorter;
    this.stepBytes = Math.min(MAX_STEP_BYTES, sorter.bufferBytes() / 16);
    status.beginFileWork();
    try {
      this.hold = reads.hold(OpenReads.Kind.OTHER, this, () -> discard(sorter, status));
    } catch (OutOfMemoryError e) {
      status.endFileWork();
      throw e;
    }
  }

  /**
   * Deletes the uncommitted tables. Closing the store waits for this, since an ingestion writes to
   * the store's directory.
   */
  private static void discard(ExternalSorter sorter, StoreStatus status) {
    try {
      sorter.discard();
    } finally {
      status.endFileWork();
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
    return loaderOf(registry.dataOf(keyspace));
  }

  @Override
  public KeyspaceLoader keyspace(String name) {
    hold.checkOpen();
    Optional<Keyspace> existing = registry.find(name);
    if (existing.isPresent()) {
      return keyspace(existing.get());
    }
    KeyspaceData keyspace = registry.reserve(name).keyspace;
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

  /** Adds an encoded batch of entries that the store keeps for itself. */
  public void putOwnEntries(byte[] batch) {
    ownEntries = batch;
  }

  private void checkPut(byte[] value) {
    hold.checkOpen();
    int length = requireNonNull(value, "value").length;
    Limits.checkFitsHeap(length, false, 1, length);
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
    bytes += puts.bytes();
    sorter.add(puts.reader());
    puts.clear();
  }

  /** The names come last, since they sort last and would make sorted input look unsorted. */
  private List<TableFile> sortedTables() {
    toName.forEach(keyspace -> puts.addAll(KeyspaceRegistry.batchNaming(keyspace)));
    puts.addAll(ownEntries);
    ownEntries = Bytes.empty();
    sortPuts();
    namesAdded += toName.size();
    toName.clear();
    return sorter.finish();
  }

  /** How many of its keys the store has already, and a key that was put twice if one was. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Summary(long replaced, byte @Nullable [] duplicateKey) {}

  /** Sorts what has been put, and looks each key up in the store. */
  public Summary summarize() {
    return step(
        false,
        () -> {
          List<TableFile> tables = sortedTables();
          try (VersionSet.Pin pin = reads.versions.pin()) {
            ReadView view = ReadView.latest(pin.state(), reads.versions.lastSequence());
            long replaced = tables.stream().mapToLong(table -> countPresent(table, view)).sum();
            byte[] duplicate = sorter.duplicateKey();
            return new Summary(replaced, duplicate == null ? null : StoredKey.userKey(duplicate));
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
            committer.commit(sorter, bytes, keyspaces);
          }
          return tables.stream().mapToLong(table -> table.properties().keys()).sum() - namesAdded;
        });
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
