package dev.varve.sstable;

import static java.util.Objects.requireNonNull;

import dev.varve.base.BlobReference;
import dev.varve.base.Deadlines;
import dev.varve.base.InternalCursor;
import dev.varve.base.KeySpan;
import dev.varve.base.Limits;
import dev.varve.base.MergeOperand;
import dev.varve.base.RangeTombstone;
import dev.varve.base.StoredKey;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.sstable.blob.BlobFileInfo;
import dev.varve.sstable.block.CompressionType;
import dev.varve.sstable.filter.FilterLayout;
import dev.varve.sstable.filter.FilterPrefixes;
import dev.varve.sstable.filter.RangeFilterLayout;
import dev.varve.util.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Counts what goes into a table, for its {@link TableProperties}. */
final class PropertiesCollector {
  private final ExpirySample expiry = new ExpirySample();
  private final List<TableProperties.KeyspaceStats> keyspaces = new ArrayList<>();

  private final Map<Long, Long> blobBytesByFile = new TreeMap<>();
  private byte[] firstKey = Bytes.empty();
  private @Nullable KeySpan tombstoneSpan;
  private long entries;
  private long keys;
  private long deletions;
  private long rangeTombstones;
  private long entryBytes;
  private long plainBytes;
  private long deadBytes;
  private long maxSequence;
  private int largestValue;
  private long longestValue;
  private long oldestOperandMillis = Deadlines.NEVER;

  /** The size of the operands that came last, whose deadline is that of the version under them. */
  private long operandBytes;

  // The keyspace of the last key.
  private int keyspace;
  private int prefixBytes = Integer.MAX_VALUE;
  private long liveKeys;
  private long deletedKeys;
  private long keyspaceStart;
  private long keyspaceBlobBytes;

  /**
   * Takes the newest version of a key, which has {@code shared} bytes in common with the key
   * before.
   */
  void addKey(InternalCursor entry, boolean rangeDeleted, int shared, long offset) {
    if (shared < prefixBytes) {
      finishKeyspace(offset);
      prefixBytes = StoredKey.prefixBytes(entry.key(), 0, entry.keyLength());
      keyspace = StoredKey.keyspace(entry.key(), 0, prefixBytes) & Integer.MAX_VALUE;
    }
    if (keys++ == 0) {
      firstKey = entry.copyKey();
    }
    if (rangeDeleted) {
      return; // It is not live, and what lies below it is hidden by the range tombstone already.
    } else if (Trailer.type(entry.trailer()) == ValueType.DELETE) {
      deletedKeys++;
    } else {
      liveKeys++;
    }
  }

  /** The offset counts the open block uncompressed, so it can run ahead of a later one. */
  private void finishKeyspace(long offset) {
    if (keys > 0) {
      keyspaces.add(
          new TableProperties.KeyspaceStats(
              keyspace,
              liveKeys,
              deletedKeys,
              Math.max(1, offset - keyspaceStart),
              keyspaceBlobBytes));
    }
    liveKeys = 0;
    deletedKeys = 0;
    keyspaceStart = offset;
    keyspaceBlobBytes = 0;
  }

  void addVersion(InternalCursor entry, boolean newest) {
    long bytes = (long) entry.keyLength() + entry.valueLength();
    plainBytes += bytes;
    if (Trailer.type(entry.trailer()) == ValueType.BLOB_REFERENCE) {
      BlobReference blob = BlobReference.of(entry);
      blobBytesByFile.merge(blob.file(), (long) blob.length(), Long::sum);
      largestValue = Math.max(largestValue, Math.min(blob.valueLength(), Limits.VALUE_BYTES));
      bytes += Math.max(0, blob.length()); // Dropping the entry frees its blob too.
      keyspaceBlobBytes += Math.max(0, blob.length());
    }
    boolean tombstone = Trailer.type(entry.trailer()) == ValueType.DELETE;
    entryBytes += bytes;
    entries++;
    if (newest) {
      expiry.add(operandBytes, Deadlines.NEVER);
      operandBytes = 0;
    }
    // A version under an operand is a part of the value, so it is not dead.
    deadBytes += (tombstone || !newest) && operandBytes == 0 ? bytes : 0;
    longestValue = Math.max(longestValue, operandBytes + entry.lengthWithBlob());
    if (Trailer.type(entry.trailer()).isOperand()) {
      operandBytes += bytes;
      oldestOperandMillis =
          Math.min(oldestOperandMillis, MergeOperand.timeOf(entry.value(), entry.valueFrom()));
    } else {
      expiry.add(operandBytes + bytes, Deadlines.of(entry));
      operandBytes = 0;
    }
    largestValue = Math.max(largestValue, entry.valueLength());
    deletions += tombstone ? 1 : 0;
    maxSequence = Math.max(maxSequence, Trailer.sequence(entry.trailer()));
  }

  void add(RangeTombstone tombstone) {
    rangeTombstones++;
    maxSequence = Math.max(maxSequence, tombstone.sequence());
    tombstoneSpan =
        new KeySpan(
            tombstoneSpan == null ? tombstone.start() : tombstoneSpan.start(), tombstone.end());
  }

  long keys() {
    return keys;
  }

  /** {@code offset} is where the data ends by the count that {@link #addKey} was given. */
  TableProperties finish(
      byte[] lastKey,
      long offset,
      IndexLayout data,
      FilterLayout filter,
      FilterPrefixes prefixes,
      RangeFilterLayout rangeFilter,
      IndexLayout ranges,
      CompressionType compression,
      int dictionaryBytes,
      LongFunction<BlobFileInfo> blobFiles) {
    finishKeyspace(offset);
    double scale = (double) data.blockBytes() / Math.max(1, offset);
    KeySpan span = keys > 0 ? KeySpan.including(firstKey, lastKey) : requireNonNull(tombstoneSpan);
    return new TableProperties(
        new SplittableRandom().nextLong() | 1,
        tombstoneSpan == null ? span : span.union(tombstoneSpan),
        entries,
        keys,
        deletions,
        rangeTombstones,
        (int) (100 * deadBytes / Math.max(1, entryBytes)),
        maxSequence,
        largestValue,
        Math.max(longestValue, largestValue),
        Math.max(0, expiry.reclaimAt()),
        operandBytes > 0 || rangeTombstones > 0 ? Deadlines.NEVER : expiry.lastDeadline(),
        Math.max(0, oldestOperandMillis),
        0,
        keyspaces.stream().map(stats -> stats.scaled(scale)).toList(),
        data,
        filter,
        prefixes,
        rangeFilter,
        ranges,
        compression,
        dictionaryBytes,
        plainBytes,
        blobBytesByFile.entrySet().stream()
            .map(use -> new TableProperties.BlobUse(blobFiles.apply(use.getKey()), use.getValue()))
            .toList());
  }
}
