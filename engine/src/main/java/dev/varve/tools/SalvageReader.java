package dev.varve.tools;

import static java.util.Objects.requireNonNull;

import dev.varve.api.KeyRange;
import dev.varve.api.SalvageReport;
import dev.varve.base.BlobReference;
import dev.varve.base.Deadlines;
import dev.varve.base.Direction;
import dev.varve.base.FormatStamp;
import dev.varve.base.ForwardingCursor;
import dev.varve.base.InternalCursor;
import dev.varve.base.KeyCopy;
import dev.varve.base.KeySpan;
import dev.varve.base.Keys;
import dev.varve.base.MalformedException;
import dev.varve.base.MergingCursor;
import dev.varve.base.RangeTombstone;
import dev.varve.base.RangeTombstones;
import dev.varve.base.StoredEntry;
import dev.varve.base.StoredKey;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.base.Visibility;
import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;
import dev.varve.error.UnsupportedFormatException;
import dev.varve.error.VarveException;
import dev.varve.manifest.Manifest;
import dev.varve.manifest.StoreDirectory;
import dev.varve.manifest.StoredSettings;
import dev.varve.manifest.VersionEdit;
import dev.varve.manifest.VersionEdit.LogEntry;
import dev.varve.manifest.VersionEdit.TableEntry;
import dev.varve.memtable.Memtable;
import dev.varve.sstable.SalvageCursor;
import dev.varve.sstable.Table;
import dev.varve.sstable.TableProperties;
import dev.varve.sstable.blob.BlobFormat;
import dev.varve.sstable.cache.PartitionCache;
import dev.varve.util.Bytes;
import dev.varve.wal.BatchReader;
import dev.varve.wal.LogReader;
import dev.varve.write.MemtableInserter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a damaged store as far as it can be read, and lists what cannot. It changes nothing. */
final class SalvageReader implements AutoCloseable {
  /** The logs' writes are newer than any in the tables, whatever the manifest said. */
  private static final long FIRST_LOG_SEQUENCE = Trailer.MAX_SEQUENCE / 2;

  /** Keys of a table that may be missing or stale. Their keyspaces are known only at the end. */
  private record Gap(String file, KeySpan span, boolean mayBeStale) {}

  private final StoreDirectory directory;
  private final List<SalvageReport.Loss> losses = new ArrayList<>();
  private final List<Gap> gaps = new ArrayList<>();
  private final Map<Long, ReadableFile> opened = new HashMap<>();
  private final Map<Long, ReadableFile> openedBlobFiles = new HashMap<>();
  private final PartitionCache cache = new PartitionCache(0);
  private final Memtable logged;
  private final List<List<TableEntry>> runs;
  private final boolean hasOperands;
  private final @Nullable StoredSettings recorded;

  SalvageReader(StoreDirectory directory, long memtableBytes) {
    this.directory = directory;
    Manifest manifest = readManifest();
    this.runs = manifest.files().runs();
    this.recorded = manifest.files().settings();
    for (TableEntry table : manifest.files().added()) {
      if (table.properties() != null) {
        table.properties().checkReadable(directory.table(table.number()));
      }
    }
    this.logged = new Memtable(memtableBytes);
    manifest.rangeDeletions().forEach(logged::add);
    logged.publish(FIRST_LOG_SEQUENCE);
    manifest.files().logs().forEach(this::replay);
    this.hasOperands =
        logged.oldestOperandMillis() != Deadlines.NEVER
            || manifest.files().added().stream()
                .anyMatch(table -> table.properties() != null && table.properties().hasOperands());
  }

  /**
   * The settings for the copy. If none are recorded, the prefix rules of single keyspaces are lost,
   * since their names are read only as the copy is written.
   */
  StoredSettings settings() {
    Stream<TableProperties> newestFirst =
        runs.stream()
            .flatMap(List::stream)
            .sorted(Comparator.comparingLong(TableEntry::number).reversed())
            .flatMap(table -> readableProperties(table).stream());
    return (recorded != null ? recorded : StoredSettings.shownBy(newestFirst, Map::of))
        .checkUsable(directory.path());
  }

  private Optional<TableProperties> readableProperties(TableEntry table) {
    try {
      return Optional.ofNullable(table.properties())
          .or(() -> Optional.ofNullable(open(table)).flatMap(SalvageReader::propertiesOf));
    } catch (VarveException e) {
      return Optional.empty(); // The pass over its entries will report it.
    }
  }

  /** Without a manifest, every table is taken for one of level 0. */
  private Manifest readManifest() {
    List<String> names = directory.disk().list(directory.path());
    try {
      return Manifest.read(directory);
    } catch (UnsupportedFormatException e) {
      throw e;
    } catch (VarveException e) {
      List<LogEntry> logs = new ArrayList<>();
      List<TableEntry> tables = new ArrayList<>();
      for (long number :
          names.stream()
              .flatMapToLong(name -> StoreDirectory.numberOf(name).stream())
              .sorted()
              .distinct()
              .toArray()) {
        if (names.contains(StoreDirectory.logName(number))) {
          logs.add(LogEntry.growing(number));
        }
        if (names.contains(StoreDirectory.tableName(number))) {
          tables.add(new TableEntry(0, number, number, 0, KeySpan.ALL, null));
        }
      }
      if (logs.isEmpty() && tables.isEmpty()) {
        throw new VarveException(directory.path() + " has no tables or logs to salvage", e);
      }
      losses.add(new SalvageReport.LostManifest(StoreDirectory.MANIFEST));
      return new Manifest(
          Manifest.STAMP.version(), new VersionEdit(0, 0, logs, List.of(), tables), List.of());
    }
  }

  private void replay(LogEntry log) {
    String name = StoreDirectory.logName(log.number());
    long end = 0;
    try (ReadableFile file = directory.openListed(directory.file(name), false)) {
      LogReader reader = new LogReader(file, log.number());
      for (LogReader.Item item = reader.next(); item != null; item = reader.next()) {
        if (!(item instanceof LogReader.Intact record && apply(record, file))) {
          losses.add(
              new SalvageReport.LostRecords(name, item.offset(), item.end() - item.offset()));
        }
        end = item.end();
      }
      if (reader.length() >= Math.max(FormatStamp.BYTES, log.sealedBytes())) {
        return;
      }
    } catch (UnsupportedFormatException e) {
      throw e;
    } catch (VarveException e) {
      // The file is missing or the device fails: the rest is lost, as when it is cut short.
    }
    losses.add(
        new SalvageReport.LostRecords(name, end, log.isSealed() ? log.sealedBytes() - end : -1));
  }

  /** False if the record is no batch. */
  private boolean apply(LogReader.Intact record, ReadableFile log) {
    if (!BatchReader.isWellFormed(record.payload())) {
      return false;
    }
    try {
      logged.publish(
          MemtableInserter.PLAIN.insert(record.payload(), logged.lastSequence(), logged));
      return true;
    } catch (MalformedException e) {
      throw e.at(log.path(), record.offset()); // A blob in it does not decompress.
    }
  }

  /**
   * A cursor for one forward pass over every readable version. It replaces each blob reference by
   * the value that it refers to.
   */
  InternalCursor entries() {
    List<InternalCursor> sources = new ArrayList<>(List.of(logged.allVersions()));
    IntStream.range(0, runs.size()).forEach(run -> sources.add(new RunEntries(run)));
    return new WithBlobValues(MergingCursor.of(sources, Direction.FORWARD));
  }

  /** Every readable range tombstone, for keys in ascending order. */
  RangeTombstones rangeTombstones() {
    List<RangeTombstones> sources = new ArrayList<>(List.of(logged.rangeTombstones()));
    IntStream.range(0, runs.size()).forEach(run -> sources.add(new RunTombstones(run)));
    return RangeTombstones.merge(sources);
  }

  /** Null if the file is missing, or is another table than the manifest lists. */
  private @Nullable ReadableFile open(TableEntry table) {
    try {
      ReadableFile file =
          opened.computeIfAbsent(
              table.number(), number -> directory.openListed(directory.table(number), false));
      TableProperties listed = table.properties();
      return listed != null
              && propertiesOf(file).filter(found -> found.id() != listed.id()).isPresent()
          ? null
          : file;
    } catch (VarveException e) {
      return null;
    }
  }

  private static Optional<TableProperties> propertiesOf(ReadableFile file) {
    try {
      return Optional.of(TableProperties.read(file));
    } catch (CorruptionException e) {
      return Optional.empty();
    }
  }

  /**
   * The newest version of {@code after} was read, so the loss starts just past that key. But a
   * merge operand needs the older versions too, and gives a wrong value without them.
   */
  private void lostEntries(
      TableEntry table, int run, byte @Nullable [] after, byte @Nullable [] before) {
    KeySpan span =
        new KeySpan(
            after == null ? table.span().start() : hasOperands ? after : Keys.successor(after),
            before != null ? Keys.successor(before) : table.span().end());
    if (!span.isEmpty()) {
      boolean mayBeStale =
          hasOperands
              || runs.stream()
                  .skip(run + 1)
                  .flatMap(List::stream)
                  .anyMatch(older -> older.span().overlaps(span));
      gaps.add(
          new Gap(
              StoreDirectory.tableName(table.number()),
              span,
              mayBeStale || table.span().equals(KeySpan.ALL)));
    }
  }

  /**
   * What could not be read, in terms of the user's keyspaces and keys. Complete once the entries
   * have been walked.
   */
  List<SalvageReport.Loss> losses(Map<Integer, String> keyspaces) {
    List<SalvageReport.Loss> all = new ArrayList<>(losses);
    for (Gap gap : gaps) {
      keyspaces.forEach(
          (id, name) ->
              partIn(gap.span, id)
                  .ifPresent(
                      range ->
                          all.add(
                              new SalvageReport.LostKeys(gap.file, name, range, gap.mayBeStale))));
      if (partIn(gap.span, StoredKey.NAMES_KEYSPACE).isPresent()) {
        all.add(new SalvageReport.LostNames(gap.file));
      }
    }
    return all.stream().distinct().toList();
  }

  private static Optional<KeyRange> partIn(KeySpan span, int keyspace) {
    KeySpan whole = KeySpan.of(keyspace, Bytes.empty(), null);
    KeySpan part = whole.intersection(span);
    if (part.isEmpty()) {
      return Optional.empty();
    }
    byte[] from = StoredKey.userKey(part.start());
    return Optional.of(
        Arrays.equals(part.end(), whole.end())
            ? KeyRange.from(from)
            : KeyRange.between(from, StoredKey.userKey(part.end())));
  }

  @Override
  public void close() {
    opened.values().forEach(ReadableFile::close);
    openedBlobFiles.values().forEach(ReadableFile::close);
  }

  /** A value that cannot be read becomes a tombstone, so that no older one shows in its place. */
  private final class WithBlobValues extends ForwardingCursor {
    private final RangeTombstones tombstones = rangeTombstones();

    /**
     * The last key for which a put or a tombstone has been seen. Its older versions do not matter.
     */
    private final KeyCopy settledKey = new KeyCopy();

    WithBlobValues(InternalCursor source) {
      super(source);
    }

    @Override
    protected boolean accept() {
      // Drop summaries: a summary needs all of its value's pieces, and some may be lost. The
      // operands give the right value without it.
      if (Trailer.type(trailer) == ValueType.SUMMARY) {
        return false;
      }
      boolean hidden = settledKey.matches(source);
      if (!Trailer.type(trailer).isOperand()) {
        settledKey.set(source);
      }
      if (Trailer.type(trailer) != ValueType.BLOB_REFERENCE) {
        return true;
      }
      hidden |=
          Visibility.isCovered(
              Trailer.sequence(trailer),
              tombstones.covering(source, Trailer.MAX_SEQUENCE).sequence());
      StoredEntry put = hidden ? null : readBlob();
      return put == null
          ? setValue(ValueType.DELETE, Bytes.empty())
          : setValue(put.type(), put.value());
    }

    private @Nullable StoredEntry readBlob() {
      BlobReference blob = BlobReference.of(source);
      try {
        ReadableFile file =
            openedBlobFiles.computeIfAbsent(
                blob.file(), number -> directory.openListed(directory.blob(number), false));
        return StoredEntry.put(key, 0, BlobFormat.read(file, blob), Deadlines.of(source));
      } catch (UnsupportedFormatException e) {
        throw e;
      } catch (VarveException e) {
        gaps.add(
            new Gap(
                StoreDirectory.blobName(blob.file()),
                KeySpan.including(copyKey(), copyKey()),
                hasOperands));
        return null;
      }
    }
  }

  /** The entries of a run's tables, one table after another. */
  private final class RunEntries extends InternalCursor {
    private final int run;
    private final Iterator<TableEntry> tables;
    private @Nullable InternalCursor table;

    RunEntries(int run) {
      this.run = run;
      this.tables = runs.get(run).iterator();
    }

    @Override
    public boolean seek(byte[] bound) {
      while (tables.hasNext()) {
        TableEntry entry = tables.next();
        ReadableFile file = open(entry);
        if (file == null) {
          lostEntries(entry, run, null, null);
        } else {
          TableProperties listed = entry.properties();
          table =
              new SalvageCursor(
                  file,
                  listed == null ? 0 : listed.globalSequence(),
                  (after, before) -> lostEntries(entry, run, after, before));
          if (table.seek(bound)) {
            return setEntry(table);
          }
        }
      }
      return false;
    }

    @Override
    public boolean next() {
      return requireNonNull(table).next() ? setEntry(table) : seek(Bytes.empty());
    }

    @Override
    protected byte[] loadValue() {
      return requireNonNull(table).value();
    }
  }

  /**
   * The range tombstones of a run's tables. Where they cannot be read, deleted keys may come back.
   */
  private final class RunTombstones implements RangeTombstones {
    private final Iterator<TableEntry> tables;
    private @Nullable TableEntry table;
    private RangeTombstones ofTable = NONE;

    RunTombstones(int run) {
      this.tables = runs.get(run).iterator();
    }

    @Override
    public RangeTombstone covering(byte[] key, int length, long readSequence) {
      byte[] wanted = Arrays.copyOf(key, length);
      while (table == null || Keys.compare(table.span().end(), wanted) <= 0) {
        if (!tables.hasNext()) {
          return RangeTombstone.gap(wanted, StoredKey.afterAll());
        }
        table = tables.next();
        ofTable = tombstonesOf(table);
      }
      try {
        return ofTable.covering(key, length, readSequence).truncate(wanted, table.span().end());
      } catch (VarveException e) {
        return giveUp(table, wanted)
            .covering(key, length, readSequence)
            .truncate(wanted, table.span().end());
      }
    }

    /**
     * Finds a table's range tombstones through the manifest's copy of its properties, which works
     * even if the copy in the table is damaged.
     */
    private RangeTombstones tombstonesOf(TableEntry entry) {
      TableProperties listed = entry.properties();
      if (listed != null && listed.rangeTombstones() == 0) {
        return NONE;
      }
      ReadableFile file = open(entry);
      if (file == null) {
        return listed == null ? NONE : giveUp(entry, entry.span().start());
      }
      return Optional.ofNullable(listed)
          .or(() -> propertiesOf(file))
          .map(properties -> new Table(file, properties, cache).rangeTombstones())
          .orElse(NONE);
    }

    private RangeTombstones giveUp(TableEntry entry, byte[] from) {
      gaps.add(
          new Gap(
              StoreDirectory.tableName(entry.number()),
              new KeySpan(Keys.max(from, entry.span().start()), entry.span().end()),
              true));
      ofTable = NONE;
      return NONE;
    }
  }
}
