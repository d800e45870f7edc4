package dev.varve.sstable;

import dev.varve.base.ByteReader;
import dev.varve.base.ByteWriter;
import dev.varve.base.Deadlines;
import dev.varve.base.FormatStamp;
import dev.varve.base.KeySpan;
import dev.varve.base.Keys;
import dev.varve.base.Limits;
import dev.varve.base.MalformedException;
import dev.varve.base.TaggedFields;
import dev.varve.base.Trailer;
import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;
import dev.varve.sstable.blob.BlobFileInfo;
import dev.varve.sstable.block.BlockFormat;
import dev.varve.sstable.block.BlockHandle;
import dev.varve.sstable.block.BlockReader;
import dev.varve.sstable.block.CompressionType;
import dev.varve.sstable.filter.FilterKind;
import dev.varve.sstable.filter.FilterLayout;
import dev.varve.sstable.filter.FilterPrefixes;
import dev.varve.sstable.filter.RangeFilterLayout;
import dev.varve.util.Bytes;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/**
 * What a table says about itself, in its last block. The manifest repeats it, so a store opens
 * without reading its tables. The arrays are never changed.
 *
 * @param id a random number that tells this table from any other; 0 in a table of format 1
 * @param span covers its entries and its range tombstones
 * @param entries the versions of all keys, tombstones included
 * @param keys the distinct keys
 * @param deletions the tombstones of single keys
 * @param rangeTombstones the fragments of range tombstones
 * @param deadPercent the share of its entries' bytes that tombstones and overwritten versions take
 * @param maxSequence the newest sequence number of an entry or a range tombstone
 * @param largestValue the length of the longest value or piece
 * @param longestValue at least as many bytes as any one value has here, with all its pieces
 * @param reclaimAt the time from which its expired entries make it worth rewriting
 * @param lastDeadline the time at which all of it will have expired; never, if some of it cannot
 * @param oldestOperandMillis when its oldest merge operand was written; never, if it has none
 * @param globalSequence the sequence number of every entry of an ingested table, and otherwise 0.
 *     It is not known until the table has been written, so only the manifest's copy has it
 * @param keyspaces its share of each keyspace that it has entries of; empty if that is not known
 * @param dataIndex the data blocks and their index
 * @param rangeTombstoneIndex the blocks of range tombstones and their index
 * @param dictionaryBytes the size of each of the two copies of its dictionary; 0 if it has none
 * @param plainBytes the size of its keys and values without compression, blobs aside; 0 if that is
 *     not known
 * @param blobs its share of each blob file that it refers to
 */
public record TableProperties(
    long id,
    KeySpan span,
    long entries,
    long keys,
    long deletions,
    long rangeTombstones,
    int deadPercent,
    long maxSequence,
    int largestValue,
    long longestValue,
    long reclaimAt,
    long lastDeadline,
    long oldestOperandMillis,
    long globalSequence,
    List<KeyspaceStats> keyspaces,
    IndexLayout dataIndex,
    FilterLayout filter,
    FilterPrefixes prefixes,
    RangeFilterLayout rangeFilter,
    IndexLayout rangeTombstoneIndex,
    CompressionType compression,
    int dictionaryBytes,
    long plainBytes,
    List<BlobUse> blobs) {
  /** It ends a table, and from format 2 on starts it too. */
  public static final FormatStamp STAMP = new FormatStamp("VarveSST", 2);

  /** The length of the properties block, then the stamp. */
  static final int FOOTER_BYTES = Integer.BYTES + FormatStamp.BYTES;

  // The tags of the fields. See TaggedFields for why they are even or odd.
  private static final int ID = 2;
  private static final int SPAN = 4;
  private static final int ENTRIES = 6;
  private static final int KEYS = 8;
  private static final int DELETIONS = 10;
  private static final int RANGE_TOMBSTONES = 12;
  private static final int MAX_SEQUENCE = 14;
  private static final int LARGEST_VALUE = 16;
  private static final int RECLAIM_AT = 18;
  private static final int DATA = 20;
  private static final int FILTER = 22;
  private static final int RANGES = 24;
  private static final int DEAD_PERCENT = 26;
  private static final int OLDEST_OPERAND = 28;
  private static final int GLOBAL_SEQUENCE = 30;
  private static final int COMPRESSION = 32;
  private static final int DICTIONARY = 34;
  private static final int BLOB_FILE = 36;
  private static final int LONGEST_VALUE = 38;
  private static final int LAST_DEADLINE = 40;
  private static final int RANGE_FILTER = 42;
  private static final int KEYSPACE = 1;
  private static final int PLAIN_BYTES = 3;
  private static final int PREFIXES = 5;
  private static final int RANGE_FILTER_RATE = 7;

  /**
   * One keyspace's share of a table. A key that a range tombstone of the same table deletes is in
   * neither count.
   *
   * @param liveKeys the keys whose newest version here is a value
   * @param deletedKeys those whose newest version here is a tombstone
   * @param bytes about how much of the data blocks it takes
   * @param blobBytes the size of its blobs
   */
  public record KeyspaceStats(
      int keyspace, long liveKeys, long deletedKeys, long bytes, long blobBytes) {
    KeyspaceStats scaled(double factor) {
      return new KeyspaceStats(
          keyspace, liveKeys, deletedKeys, Math.max(1, Math.round(bytes * factor)), blobBytes);
    }

    private void encode(ByteWriter out) {
      out.putVarint(keyspace);
      out.putVarint(liveKeys);
      out.putVarint(deletedKeys);
      out.putVarint(bytes);
      if (blobBytes > 0) {
        out.putVarint(blobBytes);
      }
    }

    private static KeyspaceStats decode(ByteReader in) {
      return new KeyspaceStats(
          in.getVarint(Integer.MAX_VALUE),
          in.getVarint(),
          in.getVarint(),
          in.getVarint(),
          in.hasMore() ? in.getVarint() : 0);
    }
  }

  /** The table refers to this many bytes of the file. */
  public record BlobUse(BlobFileInfo file, long bytes) {
    private void encode(ByteWriter out) {
      out.putVarint(file.number());
      out.putVarint(file.bytes());
      out.putVarint(file.contentBytes());
      out.putByte(file.compression().code());
      out.putVarint(bytes);
    }

    private static BlobUse decode(ByteReader in) {
      BlobUse use =
          new BlobUse(
              new BlobFileInfo(
                  in.getVarint(), in.getVarint(), in.getVarint(), CompressionType.of(in.getByte())),
              in.getVarint());
      MalformedException.check(
          use.bytes > 0
              && use.bytes <= use.file.contentBytes()
              && use.file.contentBytes() < use.file.bytes(),
          "a blob file is too small");
      return use;
    }
  }

  /** The size of the blobs that it refers to. */
  public long blobBytes() {
    return bytesOfBlobs(file -> true);
  }

  /** The size of the blobs that it refers to in some of the files. */
  public long bytesOfBlobs(Predicate<BlobFileInfo> files) {
    return blobs.isEmpty()
        ? 0
        : blobs.stream().filter(use -> files.test(use.file)).mapToLong(BlobUse::bytes).sum();
  }

  /** About how much of it is tombstones, and versions that only a snapshot could need. */
  public double deadShare() {
    if (rangeTombstones == 0 || keyspaces.isEmpty()) {
      return keys == 0 ? 1 : deadPercent / 100.0;
    }
    // The keys under its own range tombstones are not live.
    double live =
        (double) keyspaces.stream().mapToLong(KeyspaceStats::liveKeys).sum()
            / (keys + rangeTombstones);
    return Math.max(deadPercent / 100.0, 1 - live);
  }

  /** The size of the blob file that was written with the table of this number, if one was. */
  public long ownBlobFileBytes(long tableNumber) {
    return blobs.stream()
        .map(BlobUse::file)
        .filter(file -> file.number() == tableNumber)
        .mapToLong(BlobFileInfo::bytes)
        .sum();
  }

  /** One follows the first stamp, and one comes before the properties. */
  List<BlockHandle> dictionaryCopies() {
    return dictionaryBytes == 0
        ? List.of()
        : List.of(
            new BlockHandle(FormatStamp.BYTES, dictionaryBytes),
            new BlockHandle(rangeTombstoneIndex.top().end(), dictionaryBytes));
  }

  /** Throws, naming the table, if this program cannot decompress it or its blobs. */
  public void checkReadable(Path table) {
    try {
      compression.checkAvailable();
      blobs.forEach(use -> use.file.compression().checkAvailable());
    } catch (MalformedException e) {
      throw e.at(table, 0);
    }
  }

  public byte[] smallest() {
    return span.start();
  }

  /** The last stored key, or the end of a range tombstone that reaches further. */
  public byte[] largest() {
    return span.last();
  }

  public long dataBytes() {
    return dataIndex.blockBytes();
  }

  public boolean hasOperands() {
    return oldestOperandMillis != Deadlines.NEVER;
  }

  /** What its filter holds: a prefix counts as a key. */
  public long filterKeys() {
    return keys + prefixes.count();
  }

  public double filterBitsPerKey() {
    return 8.0 * filter.bytes() / Math.max(1, filterKeys());
  }

  public double rangeFilterBitsPerKey() {
    return 8.0 * rangeFilter.bytes() / Math.max(1, keys);
  }

  /** Whether a tombstone or a range tombstone of this table deletes every key in it. */
  public boolean hasOnlyDeletedKeys() {
    for (int i = 0; i < keyspaces.size(); i++) {
      if (keyspaces.get(i).liveKeys > 0) {
        return false;
      }
    }
    return !keyspaces.isEmpty();
  }

  /** The same table as it is once it has been ingested at this sequence number. */
  public TableProperties withGlobalSequence(long sequence) {
    return new TableProperties(
        id,
        span,
        entries,
        keys,
        deletions,
        rangeTombstones,
        deadPercent,
        sequence,
        largestValue,
        longestValue,
        reclaimAt,
        lastDeadline,
        oldestOperandMillis,
        sequence,
        keyspaces,
        dataIndex,
        filter,
        prefixes,
        rangeFilter,
        rangeTombstoneIndex,
        compression,
        dictionaryBytes,
        plainBytes,
        blobs);
  }

  /**
   * Whether this is the table that the manifest lists. Tables of format 1 have no id, so every
   * field is compared.
   */
  public boolean isSameAs(TableProperties listed) {
    TableProperties own =
        listed.globalSequence == 0 ? this : withGlobalSequence(listed.globalSequence);
    return Arrays.equals(own.encoded().toArray(), listed.encoded().toArray());
  }

  ByteWriter encoded() {
    ByteWriter out = new ByteWriter(256);
    encode(out);
    return out;
  }

  /** Reads them from the end of a table. */
  public static TableProperties read(ReadableFile file) {
    int version = STAMP.check(file, file.size() - FormatStamp.BYTES);
    long footerAt = file.size() - FOOTER_BYTES;
    int length = footerAt < 0 ? -1 : Bytes.getInt(file.read(footerAt, Integer.BYTES), 0);
    if (length < 0 || length > Math.min(footerAt, BlockFormat.MAX_PLAIN_BYTES)) {
      throw new CorruptionException(file.path(), Math.max(0, footerAt), "the footer is wrong");
    }
    BlockHandle handle = new BlockHandle(footerAt - length, length);
    return new BlockReader()
        .decode(
            file,
            handle,
            in -> {
              TableProperties properties = version == 1 ? decodeFormat1(in) : decode(in);
              properties.checkConsistent(
                  properties.rangeTombstoneIndex.top().end() + properties.dictionaryBytes
                      == handle.offset());
              return properties;
            });
  }

  public void encode(ByteWriter out) {
    TaggedFields.put(out, ID, field -> field.putLong(id));
    TaggedFields.put(
        out,
        SPAN,
        field -> {
          field.putSized(span.start());
          field.putSized(span.end());
        });
    TaggedFields.putNumber(out, ENTRIES, entries);
    TaggedFields.putNumber(out, KEYS, keys);
    TaggedFields.putNumber(out, DELETIONS, deletions);
    TaggedFields.putNumber(out, RANGE_TOMBSTONES, rangeTombstones);
    TaggedFields.putNumber(out, DEAD_PERCENT, deadPercent);
    TaggedFields.putNumber(out, MAX_SEQUENCE, maxSequence);
    TaggedFields.putNumber(out, LARGEST_VALUE, largestValue);
    TaggedFields.putUnless(
        longestIfUnstated(largestValue, oldestOperandMillis, plainBytes),
        out,
        LONGEST_VALUE,
        longestValue);
    TaggedFields.putNumber(out, RECLAIM_AT, reclaimAt);
    TaggedFields.putUnless(Deadlines.NEVER, out, LAST_DEADLINE, lastDeadline);
    TaggedFields.putUnless(Deadlines.NEVER, out, OLDEST_OPERAND, oldestOperandMillis);
    TaggedFields.putUnless(0, out, GLOBAL_SEQUENCE, globalSequence);
    TaggedFields.put(out, DATA, dataIndex::encode);
    TaggedFields.put(out, FILTER, filter::encode);
    if (!prefixes.rules().isEmpty()) {
      TaggedFields.put(out, PREFIXES, prefixes::encode);
    }
    if (rangeFilter.isPresent()) {
      TaggedFields.put(out, RANGE_FILTER, rangeFilter::encode);
    }
    TaggedFields.putUnless(
        0, out, RANGE_FILTER_RATE, Double.doubleToLongBits(rangeFilter.predictedRate()));
    TaggedFields.put(out, RANGES, rangeTombstoneIndex::encode);
    TaggedFields.putUnless(CompressionType.LZ4.code(), out, COMPRESSION, compression.code());
    TaggedFields.putUnless(0, out, DICTIONARY, dictionaryBytes);
    TaggedFields.putUnless(0, out, PLAIN_BYTES, plainBytes);
    keyspaces.forEach(stats -> TaggedFields.put(out, KEYSPACE, stats::encode));
    blobs.forEach(use -> TaggedFields.put(out, BLOB_FILE, use::encode));
  }

  /** Decodes all the rest of {@code in}. */
  public static TableProperties decode(ByteReader in) {
    TaggedFields fields = new TaggedFields(in);
    int largestValue =
        fields.one(LARGEST_VALUE, field -> field.getVarint(Limits.STORED_VALUE_BYTES));
    long oldestOperandMillis = fields.numberOr(Deadlines.NEVER, OLDEST_OPERAND);
    long plainBytes = fields.numberOr(0, PLAIN_BYTES);
    FilterLayout filter = fields.one(FILTER, FilterLayout::decode);
    double rangeRate = Double.longBitsToDouble(fields.numberOr(0, RANGE_FILTER_RATE));
    TableProperties properties =
        new TableProperties(
            fields.one(ID, ByteReader::getLong),
            fields.one(SPAN, field -> new KeySpan(field.getSized(), field.getSized())),
            fields.number(ENTRIES),
            fields.number(KEYS),
            fields.number(DELETIONS),
            fields.number(RANGE_TOMBSTONES),
            fields.one(DEAD_PERCENT, field -> field.getVarint(100)),
            fields.number(MAX_SEQUENCE),
            largestValue,
            fields.numberOr(
                longestIfUnstated(largestValue, oldestOperandMillis, plainBytes), LONGEST_VALUE),
            fields.number(RECLAIM_AT),
            fields.numberOr(Deadlines.NEVER, LAST_DEADLINE),
            oldestOperandMillis,
            fields.numberOr(0, GLOBAL_SEQUENCE),
            List.copyOf(fields.all(KEYSPACE, KeyspaceStats::decode)),
            fields.one(DATA, IndexLayout::decode),
            filter,
            fields.all(PREFIXES, FilterPrefixes::decode).stream()
                .findFirst()
                .orElse(FilterPrefixes.NONE),
            fields.all(RANGE_FILTER, field -> RangeFilterLayout.decode(field, rangeRate)).stream()
                .findFirst()
                .orElse(RangeFilterLayout.none(filter.end(), rangeRate)),
            fields.one(RANGES, IndexLayout::decode),
            CompressionType.of((int) fields.numberOr(CompressionType.LZ4.code(), COMPRESSION)),
            (int) Math.min(Integer.MAX_VALUE, fields.numberOr(0, DICTIONARY)),
            plainBytes,
            List.copyOf(fields.all(BLOB_FILE, BlobUse::decode)));
    fields.checkRestIsOptional();
    properties.checkConsistent(true);
    return properties;
  }

  /** In a table that does not say, all the entries may be pieces of one value. */
  private static long longestIfUnstated(
      int largestValue, long oldestOperandMillis, long plainBytes) {
    return largestValue + (oldestOperandMillis == Deadlines.NEVER ? 0 : plainBytes);
  }

  /** Format 1 has these fields in a fixed order, and no range tombstones. */
  private static TableProperties decodeFormat1(ByteReader in) {
    byte[] smallest = in.getSized();
    byte[] largest = in.getSized();
    long entries = in.getVarint();
    long keys = in.getVarint();
    long deletions = in.getVarint();
    long maxSequence = in.getVarint();
    int largestValue = in.getVarint(Limits.STORED_VALUE_BYTES);
    in.getVarint(); // Which of the manifest's range deletions had been applied: only a hint.
    long reclaimAt = in.getVarint();
    IndexLayout dataIndex =
        new IndexLayout(0, in.getVarint(), in.getVarint(Integer.MAX_VALUE), BlockHandle.decode(in));
    FilterLayout filter = FilterLayout.decode(in);
    in.expectEnd();
    KeySpan span = new KeySpan(smallest, Keys.successor(largest));
    int deadPercent =
        (int) Math.max(0, Math.min(100, 100.0 * (entries - keys + deletions) / entries));
    return new TableProperties(
        0,
        span,
        entries,
        keys,
        deletions,
        0,
        deadPercent,
        maxSequence,
        largestValue,
        largestValue,
        reclaimAt,
        Deadlines.NEVER,
        Deadlines.NEVER,
        0,
        List.of(),
        dataIndex,
        filter,
        FilterPrefixes.NONE,
        RangeFilterLayout.none(filter.end(), 0),
        IndexLayout.empty(filter.end()),
        CompressionType.LZ4,
        0,
        0,
        List.of());
  }

  /** The sections must tile the file, which also bounds every count by the file's size. */
  private void checkConsistent(boolean endsInPlace) {
    MalformedException.check(
        endsInPlace
            && span.start().length > 0
            && !span.isEmpty()
            && keys <= entries
            && deletions <= entries
            && prefixes.count() <= keys
            && (prefixes.rules().isEmpty() || filter.kind() != FilterKind.NONE)
            && entries / BlockFormat.MAX_LZ4_RATIO <= dataBytes()
            && maxSequence < Trailer.MAX_SEQUENCE
            && globalSequence <= maxSequence
            && (keys == 0) == dataIndex.isEmpty()
            && (rangeTombstones == 0) == rangeTombstoneIndex.isEmpty()
            && (keys > 0 || rangeTombstones > 0)
            && (dataIndex.start() == 0
                || dataIndex.start() == (long) FormatStamp.BYTES + dictionaryBytes)
            && dataIndex.isConsistent()
            && rangeTombstoneIndex.isConsistent()
            && dataIndex.top().end() == filter.offset()
            && rangeFilter.isConsistent()
            && filter.end() == rangeFilter.start()
            && rangeFilter.end() == rangeTombstoneIndex.start(),
        "the properties contradict each other");
  }
}
