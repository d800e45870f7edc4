package dev.varve;

import dev.varve.api.CompactionReason;
import dev.varve.api.Explanation;
import dev.varve.api.FilterPolicy;
import dev.varve.api.Ingestion;
import dev.varve.api.Keyspace;
import dev.varve.api.Step;
import dev.varve.api.StoreAccess;
import dev.varve.api.StoreReader;
import dev.varve.api.TableInfo;
import dev.varve.api.Verdict;
import dev.varve.base.Direction;
import dev.varve.base.InternalCursor;
import dev.varve.base.KeySpan;
import dev.varve.base.MergingCursor;
import dev.varve.base.RangeTombstone;
import dev.varve.base.StoredEntry;
import dev.varve.base.StoredKey;
import dev.varve.db.Db;
import dev.varve.disk.Disk;
import dev.varve.disk.ReadableFile;
import dev.varve.ingest.DbIngestion;
import dev.varve.manifest.Manifest;
import dev.varve.manifest.StoreDirectory;
import dev.varve.memtable.Memtable;
import dev.varve.read.KeyspaceReader;
import dev.varve.read.Lookup;
import dev.varve.sstable.Table;
import dev.varve.sstable.TableProperties;
import dev.varve.sstable.filter.FilterProbe;
import dev.varve.sstable.filter.StoredKeyHash;
import dev.varve.task.Scheduler;
import dev.varve.tools.StoreCopy;
import dev.varve.util.Bytes;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import dev.varve.version.VersionSet;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Looks into an open store, for the {@code varve} command's shell and explorer. What it shows is
 * the engine's own state, and looking changes neither the statistics nor what compaction does.
 *
 * <p>It is not for applications. It speaks in the types of the storage formats, which are exported
 * to the command alone and may change in any release.
 */
@SuppressWarnings("exports") // As said above.
public final class Inspector {
  /**
   * A memtable at one moment.
   *
   * @param bytes the heap that it takes
   * @param versions how many it holds
   * @param first the first of them, by key and then from newest to oldest
   * @param deletedRanges the first of its range tombstones
   */
  public record MemtableContents(
      long bytes, int versions, List<StoredEntry> first, List<RangeTombstone> deletedRanges) {}

  /**
   * A table in its place in the tree.
   *
   * @param info what the public API says of it
   * @param properties what it says of itself. Its keys still have their keyspace in front
   */
  public record PlacedTable(TableInfo info, TableProperties properties) {
    /** The name of its file. */
    public String name() {
      return info.name();
    }

    /** Its size, with that of the blob file that was written for it. */
    public long bytesWritten() {
      return info.bytes()
          + properties.ownBlobFileBytes(StoreDirectory.numberOf(name()).orElseThrow());
    }
  }

  /**
   * A key's value and deadline, from one lookup.
   *
   * @param value null if the key is absent
   * @param deadline in milliseconds since 1970; {@code Long.MAX_VALUE} if it has none
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Found(byte @Nullable [] value, long deadline) {}

  /**
   * What the commit of an ingestion will do.
   *
   * @param replaced how many of its keys the store has already
   * @param duplicateKey a key that was put more than once, if there is one
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record IngestionSummary(long replaced, byte @Nullable [] duplicateKey) {}

  private final Db db;
  private final IntFunction<KeyspaceReader> uncountedReaders;

  /** Looks into this store. Make one inspector for a store, and keep it. */
  public Inspector(Varve store) {
    this.db = store.db;
    this.uncountedReaders = db.uncountedReaders();
  }

  /**
   * Opens a store on another disk or scheduler, such as one that runs a task only when it is told
   * to.
   */
  public static Varve open(VarveBuilder settings, Path directory, Disk disk, Scheduler scheduler) {
    return settings.open(directory, disk, scheduler);
  }

  /**
   * Runs the observer after each switch of memtables, flush and compaction, on the thread that did
   * it.
   */
  public void onChange(Runnable observer) {
    db.versions().observe(observer);
  }

  /** The memtable that takes writes, with up to {@code limit} of its versions. */
  public MemtableContents active(int limit) {
    return contentsOf(db.versions().current().active(), limit);
  }

  /** The memtable that waits for its flush, if there is one. */
  public Optional<MemtableContents> frozen(int limit) {
    return Optional.ofNullable(db.versions().current().frozen())
        .map(frozen -> contentsOf(frozen, limit));
  }

  private static MemtableContents contentsOf(Memtable memtable, int limit) {
    List<StoredEntry> first = new ArrayList<>();
    // Walking a memtable sorts it, which a caller that wants only the counts should not pay for.
    InternalCursor cursor =
        limit > 0 ? memtable.allVersions() : MergingCursor.of(List.of(), Direction.FORWARD);
    for (boolean more = cursor.seek(Bytes.empty());
        more && first.size() < limit;
        more = cursor.next()) {
      first.add(StoredEntry.at(cursor));
    }
    List<RangeTombstone> ranges =
        memtable.rangeTombstones().newestIn(KeySpan.ALL).limit(Math.max(0, limit)).toList();
    return new MemtableContents(memtable.bytes(), memtable.entries(), first, ranges);
  }

  /** The logs that a recovery would replay now, oldest first. */
  public List<Path> logs() {
    return Manifest.read(db.directory()).files().logs().stream()
        .map(log -> db.directory().log(log.number()))
        .toList();
  }

  /** The tables in the order of {@link Varve#tables}. */
  public List<PlacedTable> tables() {
    Version version = db.versions().current().version();
    Iterator<TableInfo> infos = version.describeTables().iterator();
    return version.tables().stream()
        .map(table -> new PlacedTable(infos.next(), table.properties()))
        .toList();
  }

  /** The names of the tables that compaction would take next. */
  public List<String> nextCompaction() {
    return TableFile.namesOf(db.nextCompaction());
  }

  /** What the filter of a step's table looked at. Empty if the step asked none. */
  public Optional<FilterProbe> probe(Step.InTable step, StoreAccess keyspace, byte[] key) {
    return step.verdict() == Verdict.OUT_OF_RANGE
        ? Optional.empty()
        : probe(step.table(), StoredKey.of(idOf(keyspace), key));
  }

  /** What a table's filter would look at for a stored key. Empty if it has none. */
  public Optional<FilterProbe> probe(TableInfo table, byte[] storedKey) {
    long hash = StoredKeyHash.of(StoredKey.keyspace(storedKey), StoredKey.userKey(storedKey));
    return table.filterType() == FilterPolicy.Type.NONE
        ? Optional.empty()
        : withTable(table, open -> open.probeFilter(hash));
  }

  /**
   * Why the last compaction was chosen. An observer may ask it of the one that has just changed the
   * tree.
   */
  public CompactionReason lastCompactionReason() {
    return db.lastCompactionReason();
  }

  /** The sequence number of the last write. */
  public long lastSequence() {
    return db.versions().lastSequence();
  }

  /** Opens a file of the store. A read-only store has it still, even if a writer has deleted it. */
  public ReadableFile openFile(Path file) {
    return db.directory().disk().open(file, false);
  }

  /**
   * Where the block lies that a lookup of the stored key would read in this table. Empty if the
   * table is gone.
   */
  public Optional<Long> blockOffset(TableInfo table, byte[] storedKey) {
    return withTable(table, open -> open.blockOffsetOf(storedKey));
  }

  /** Looks up a stored key, also one of a keyspace that has been dropped, and leaves no trace. */
  public Explanation explain(byte[] storedKey) {
    return uncountedReaders
        .apply(StoredKey.keyspace(storedKey))
        .explain(StoredKey.userKey(storedKey));
  }

  /**
   * How much of a table's data lies before the stored key, by its index. Empty if the table is
   * gone.
   */
  public Optional<Double> shareBefore(PlacedTable placed, byte[] storedKey) {
    return withTable(
        placed.info(),
        table ->
            (double) table.bytesIn(new KeySpan(Bytes.empty(), storedKey))
                / table.properties().dataBytes());
  }

  private <T> Optional<T> withTable(TableInfo info, Function<Table, T> work) {
    long number = StoreDirectory.numberOf(info.name()).orElseThrow();
    byte[] smallest = StoredKey.of(info.smallestKeyspace(), info.smallestKey());
    return withVersion(
        version ->
            version.runs().stream()
                .flatMap(run -> run.overlapping(KeySpan.including(smallest, smallest)).stream())
                .filter(table -> table.number() == number)
                .findAny()
                .map(table -> work.apply(table.reader())));
  }

  private <T> T withVersion(Function<Version, T> work) {
    try (VersionSet.Pin pin = db.versions().pinTables()) {
      return work.apply(pin.version());
    }
  }

  /**
   * Hands the work a reader of the keyspace whose reads leave no trace. It must close its scans.
   */
  public <T> T quietly(StoreAccess keyspace, Function<StoreReader, T> work) {
    return work.apply(uncountedReaders.apply(idOf(keyspace)));
  }

  /** Looks the key up, and leaves no trace. */
  public Found find(StoreAccess keyspace, byte[] key) {
    KeyspaceReader reader = uncountedReaders.apply(idOf(keyspace));
    KeyspaceReader.Found found = reader.find(key, Lookup.Wanted.VALUE, reader.reads.clock);
    return new Found(found.value(), found.deadline());
  }

  /** Sorts what has been put, and looks each key up in the store. */
  public static IngestionSummary summarize(Ingestion ingestion) {
    DbIngestion.Summary summary = ((DbIngestion) ingestion).summarize();
    return new IngestionSummary(summary.replaced(), summary.duplicateKey());
  }

  /** The number in front of the stored keys of a keyspace, or of the store's own. */
  public static int idOf(StoreAccess keyspace) {
    return keyspace instanceof Keyspace named ? named.id() : StoredKey.DEFAULT_KEYSPACE;
  }

  /**
   * As {@link Varve#verify}, and tells {@code progress} the size of each table and blob file that
   * has passed.
   */
  public void verify(LongConsumer progress) {
    db.verify(progress);
  }

  /**
   * Flushes, and makes a store in {@code directory} with the same tables in the same places and
   * other filters.
   */
  public void copyWithFilters(Path directory, FilterPolicy filters) {
    db.flush();
    withVersion(
        version -> {
          StoreCopy.withFilters(
              db.directory(),
              version,
              new StoreDirectory(db.directory().disk(), directory),
              db.tableSettings().withFilters(filters));
          return version;
        });
  }
}
