package dev.varve.sstable;

import dev.varve.base.ByteWriter;
import dev.varve.base.FormatStamp;
import dev.varve.base.InternalCursor;
import dev.varve.base.KeyCopy;
import dev.varve.base.RangeTombstone;
import dev.varve.disk.WritableFile;
import dev.varve.sstable.blob.BlobFileInfo;
import dev.varve.sstable.block.BlockFormat;
import dev.varve.sstable.block.BlockWriter;
import dev.varve.sstable.block.CompressionType;
import dev.varve.sstable.filter.FilterLayout;
import dev.varve.sstable.filter.FilterWriter;
import dev.varve.sstable.filter.RangeFilterLayout;
import dev.varve.util.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Writes one table. Entries come in the order of a forward cursor. Range tombstones come in order
 * too, at any time, and wait in memory until the entries have been written. A writer must be used
 * by one thread at a time.
 */
public final class TableWriter {
  /** A longer value starts a new block, so that reading its short neighbours does not read it. */
  private static final int LONG_VALUE_BYTES = 8 << 10;

  private final BlockWriter out;
  private final FilterWriter filter;
  private final @Nullable RangeFilterWriter rangeFilter;
  private final DataBlockWriter data;
  private final CompressionType compression;
  private final int blockBytes;
  private final PropertiesCollector collector = new PropertiesCollector();
  private final ByteWriter block = new ByteWriter(2048);
  private final KeyCopy lastKey = new KeyCopy();

  /** Whether the last block waits for the next key to give it its boundary in the index. */
  private boolean needsBoundary;

  private long newBlobBytes;

  /** A block of range tombstones, and where its last one ends. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record RangeBlock(ByteWriter encoded, byte[] end) {}

  private final List<RangeBlock> rangeBlocks = new ArrayList<>();
  private long rangeBytes;

  /** The caller syncs and closes the file. */
  public TableWriter(WritableFile file, TableOptions options) {
    out = new BlockWriter(file);
    filter = new FilterWriter(options.filter(), options.filterBitsPerKey(), options.prefixes());
    rangeFilter =
        options.rangeBitsPerKey() > 0 ? new RangeFilterWriter(options.rangeBitsPerKey()) : null;
    compression = options.compression();
    blockBytes = compression.blockBytes();
    data = new DataBlockWriter(out, compression, options.sampleBytes());
    out.raw(TableProperties.STAMP.encode());
  }

  /** Adds the cursor's current entry. */
  public void add(InternalCursor entry) {
    add(entry, false);
  }

  /** Adds an entry, and says whether a range tombstone of this same table deletes it. */
  public void add(InternalCursor entry, boolean rangeDeleted) {
    int shared = lastKey.sharedPrefix(entry);
    boolean newKey = shared < entry.keyLength();
    if (block.length() >= blockBytes
        || (block.length() > 0 && entry.valueLength() > LONG_VALUE_BYTES)) {
      finishBlock();
    }
    if (needsBoundary) {
      data.setBoundary(
          IndexWriter.boundaryBetween(lastKey.toArray(), entry.key(), entry.keyLength()));
      needsBoundary = false;
    }
    if (newKey) {
      filter.add(entry.key(), entry.keyLength(), shared);
      if (rangeFilter != null) {
        rangeFilter.add(entry.key(), entry.keyLength(), shared);
      }
      collector.addKey(entry, rangeDeleted, shared, data.bytes() + block.length());
    }
    collector.addVersion(entry, newKey);
    DataBlock.appendHeader(block, entry, block.length() == 0 ? 0 : shared);
    if (entry.valueLength() <= BlockFormat.LARGE_VALUE_BYTES) {
      block.put(entry.value(), entry.valueFrom(), entry.valueLength());
    } else {
      needsBoundary = true;
      data.addChunked(block, entry.value(), entry.valueFrom(), entry.valueLength());
      block.truncate(0);
    }
    lastKey.set(entry);
  }

  private void finishBlock() {
    data.add(block);
    needsBoundary = true;
    block.clear(64 << 10);
  }

  /** Adds a fragment. Those with the same bounds come from newest to oldest, and share a block. */
  public void add(RangeTombstone tombstone) {
    RangeBlock last = rangeBlocks.isEmpty() ? null : rangeBlocks.get(rangeBlocks.size() - 1);
    ByteWriter encoded;
    if (last == null
        || (last.encoded.length() >= RangeTombstoneBlock.TARGET_BYTES
            && !Arrays.equals(last.end, tombstone.end()))) {
      encoded = RangeTombstoneBlock.start(last == null ? Bytes.empty() : last.end);
    } else {
      encoded = rangeBlocks.remove(rangeBlocks.size() - 1).encoded;
    }
    rangeBytes -= encoded.length();
    RangeTombstoneBlock.append(encoded, tombstone);
    rangeBytes += encoded.length();
    rangeBlocks.add(new RangeBlock(encoded, tombstone.end()));
    collector.add(tombstone);
  }

  /** Whether the entry is another version of the key that was added last. */
  public boolean continuesKey(InternalCursor entry) {
    return lastKey.matches(entry);
  }

  /** Counts a blob that has been written for this table. */
  public void addBlobBytes(long bytes) {
    newBlobBytes += bytes;
  }

  /** The size of the entries, their new blobs and the range tombstones so far. */
  public long bytes() {
    return FormatStamp.BYTES + data.bytes() + block.length() + newBlobBytes + rangeBytes;
  }

  /** The heap that waits for the end of the table: the filters' parts, and the range tombstones. */
  public long bufferedBytes() {
    return Long.BYTES * (collector.keys() + filter.prefixCount())
        + (rangeFilter == null ? 0 : rangeFilter.builtBytes())
        + 2 * rangeBytes;
  }

  /**
   * Writes the rest of the table, which must not be empty. It asks about each blob file that it
   * refers to.
   */
  public TableProperties finish(LongFunction<BlobFileInfo> blobFiles) {
    if (block.length() > 0) {
      finishBlock();
    }
    if (needsBoundary) {
      data.setBoundary(lastKey.toArray());
    }
    IndexLayout dataIndex = data.finish();
    FilterLayout filterLayout = filter.finish(out, collector.keys() + filter.prefixCount());
    RangeFilterLayout rangeFilterLayout =
        rangeFilter == null ? RangeFilterLayout.none(out.position(), 0) : rangeFilter.finish(out);
    IndexWriter rangeIndex = new IndexWriter();
    rangeBlocks.forEach(each -> rangeIndex.add(each.end, out.plain(each.encoded)));
    IndexLayout ranges = rangeIndex.finish(out);
    TableProperties properties =
        collector.finish(
            lastKey.toArray(),
            data.bytes(),
            dataIndex,
            filterLayout,
            filter.prefixes(),
            rangeFilterLayout,
            ranges,
            compression,
            data.writeDictionary(),
            blobFiles);

    ByteWriter footer = new ByteWriter(TableProperties.FOOTER_BYTES);
    footer.putInt(out.plain(properties.encoded()).length());
    footer.put(TableProperties.STAMP.encode());
    out.raw(footer.toArray());
    out.flush();
    return properties;
  }

  /** The size of the file, once it is finished. */
  public long fileBytes() {
    return out.position();
  }
}
