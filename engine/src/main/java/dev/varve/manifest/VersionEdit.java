package dev.varve.manifest;

import static java.util.Objects.requireNonNull;

import dev.varve.base.ByteReader;
import dev.varve.base.ByteWriter;
import dev.varve.base.KeySpan;
import dev.varve.base.Keys;
import dev.varve.base.TaggedFields;
import dev.varve.sstable.TableProperties;
import dev.varve.sstable.blob.BlobFileInfo;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One change to the set of files that make up a store: a record of the manifest. An edit that
 * removes nothing and adds every table describes a whole store.
 *
 * @param flushedSequence every write up to this sequence number is in the tables
 * @param nextFileNumber no file of the store has this number or a higher one
 * @param logs all the logs that hold later writes, oldest first
 * @param removed the numbers of the tables that leave. A table that moves is removed and added
 * @param identity which store it is. Only an edit that describes a whole store has it, and not if a
 *     version before 0.3.0 wrote that
 * @param settings what the store remembers. The same edits have it as have the identity
 */
public record VersionEdit(
    long flushedSequence,
    long nextFileNumber,
    List<LogEntry> logs,
    List<Long> removed,
    List<TableEntry> added,
    @Nullable StoreIdentity identity,
    @Nullable StoredSettings settings) {
  public static final int MAX_LEVEL = 1000;

  // The tags of the fields. See TaggedFields for why only the optional ones are odd.
  private static final int STORE_ID = 1;
  private static final int SETTINGS = 3;
  private static final int FLUSHED_SEQUENCE = 2;
  private static final int NEXT_FILE_NUMBER = 4;
  private static final int LOG = 6;
  private static final int REMOVED_TABLE = 8;
  private static final int ADDED_TABLE = 10;

  // Within an added table.
  private static final int LEVEL = 2;
  private static final int NUMBER = 4;
  private static final int BYTES = 6;
  private static final int PROPERTIES = 8;
  private static final int EPOCH = 10;

  /** An edit without the store's identity. */
  public VersionEdit(
      long flushedSequence,
      long nextFileNumber,
      List<LogEntry> logs,
      List<Long> removed,
      List<TableEntry> added) {
    this(flushedSequence, nextFileNumber, logs, removed, added, null, null);
  }

  public VersionEdit ofStore(@Nullable StoreIdentity its, @Nullable StoredSettings itsSettings) {
    return new VersionEdit(flushedSequence, nextFileNumber, logs, removed, added, its, itsSettings);
  }

  public @Nullable UUID storeId() {
    return identity == null ? null : identity.id();
  }

  /**
   * A log.
   *
   * @param sealedBytes its final length; 0 while it may still grow
   * @param syncedBytes how much of it is known to be durable
   */
  public record LogEntry(long number, long sealedBytes, long syncedBytes) {
    public static LogEntry growing(long number) {
      return new LogEntry(number, 0, 0);
    }

    public boolean isSealed() {
      return sealedBytes > 0;
    }

    static LogEntry decode(ByteReader in) {
      return new LogEntry(in.getVarint(), in.getVarint(), in.getVarint());
    }

    private void encode(ByteWriter out) {
      out.putVarint(number);
      out.putVarint(sealedBytes);
      out.putVarint(syncedBytes);
    }
  }

  /**
   * A table in a level.
   *
   * @param epoch orders level 0, where a higher one is newer and tables with the same one are one
   *     sorted run. A flushed table uses its own file number, and the tables of an ingestion share
   *     one that is taken when it commits
   * @param properties null in a manifest of format 1, which has only the table's span
   */
  public record TableEntry(
      int level,
      long number,
      long epoch,
      long bytes,
      KeySpan span,
      @Nullable TableProperties properties) {

    /** The blob files that it refers to. */
    public Stream<BlobFileInfo> blobFiles() {
      return properties == null
          ? Stream.empty()
          : properties.blobs().stream().map(TableProperties.BlobUse::file);
    }

    /** Its size in a manifest. */
    public int encodedBytes() {
      ByteWriter out = new ByteWriter(256);
      encode(out);
      return out.length();
    }

    private void encode(ByteWriter out) {
      TaggedFields.putNumber(out, LEVEL, level);
      TaggedFields.putNumber(out, NUMBER, number);
      TaggedFields.putUnless(number, out, EPOCH, epoch);
      TaggedFields.putNumber(out, BYTES, bytes);
      TaggedFields.put(out, PROPERTIES, requireNonNull(properties)::encode);
    }

    private static TableEntry decode(ByteReader in) {
      TaggedFields fields = new TaggedFields(in);
      long number = fields.number(NUMBER);
      TableProperties properties = fields.one(PROPERTIES, TableProperties::decode);
      TableEntry table =
          new TableEntry(
              fields.one(LEVEL, field -> field.getVarint(MAX_LEVEL)),
              number,
              fields.numberOr(number, EPOCH),
              fields.number(BYTES),
              properties.span(),
              properties);
      fields.checkRestIsOptional();
      return table;
    }
  }

  /** What the function makes of each added table, by level. */
  public <T> Map<Integer, List<T>> byLevel(Function<TableEntry, T> function) {
    Map<Integer, List<T>> levels = new HashMap<>();
    for (TableEntry table : added) {
      levels.computeIfAbsent(table.level, level -> new ArrayList<>()).add(function.apply(table));
    }
    return levels;
  }

  /** The names of the added tables, and of the blob files that they refer to. */
  public Stream<String> dataFileNames() {
    return added.stream()
        .flatMap(
            table ->
                Stream.concat(
                    Stream.of(StoreDirectory.tableName(table.number())),
                    table.blobFiles().map(blob -> StoreDirectory.blobName(blob.number()))))
        .distinct();
  }

  /**
   * The added tables as sorted runs, from newest to oldest: first one run for each epoch of level
   * 0, and then one for each deeper level.
   */
  public List<List<TableEntry>> runs() {
    Map<Long, List<TableEntry>> runs = new TreeMap<>();
    added.forEach(
        table ->
            runs.computeIfAbsent(
                    table.level == 0 ? -table.epoch : table.level, unused -> new ArrayList<>())
                .add(table));
    runs.values()
        .forEach(run -> run.sort(Comparator.comparing(table -> table.span.start(), Keys::compare)));
    return List.copyOf(runs.values());
  }

  public void encode(ByteWriter out) {
    TaggedFields.putNumber(out, FLUSHED_SEQUENCE, flushedSequence);
    TaggedFields.putNumber(out, NEXT_FILE_NUMBER, nextFileNumber);
    logs.forEach(log -> TaggedFields.put(out, LOG, log::encode));
    removed.forEach(number -> TaggedFields.putNumber(out, REMOVED_TABLE, number));
    added.forEach(table -> TaggedFields.put(out, ADDED_TABLE, table::encode));
    if (identity != null) {
      TaggedFields.put(out, STORE_ID, identity::encode);
    }
    if (settings != null) {
      TaggedFields.put(out, SETTINGS, settings::encode);
    }
  }

  public static VersionEdit decode(ByteReader in) {
    TaggedFields fields = new TaggedFields(in);
    VersionEdit edit =
        new VersionEdit(
            fields.number(FLUSHED_SEQUENCE),
            fields.number(NEXT_FILE_NUMBER),
            fields.all(LOG, LogEntry::decode),
            fields.all(REMOVED_TABLE, ByteReader::getVarint),
            fields.all(ADDED_TABLE, TableEntry::decode),
            fields.all(STORE_ID, StoreIdentity::decode).stream().findFirst().orElse(null),
            fields.all(SETTINGS, StoredSettings::decode).stream().findFirst().orElse(null));
    fields.checkRestIsOptional();
    return edit;
  }
}
