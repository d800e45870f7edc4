package dev.varve.sstable;

import dev.varve.base.ByteWriter;
import dev.varve.base.Bytes;
import dev.varve.base.InternalCursor;
import dev.varve.base.KeyCopy;
import dev.varve.base.RangeTombstone;
import dev.varve.disk.WritableFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes one table. Entries come in the order of a forward cursor. Range tombstones come in order
 * too, at any time, and wait in memory until the entries have been written. For one thread at a
 * time.
 */
public final class TableWriter {
  private final BlockWriter out;
  private final FilterWriter filter;
  private final IndexWriter index = new IndexWriter();
  private final PropertiesCollector collector = new PropertiesCollector();
  private final ByteWriter block = new ByteWriter(2 * DataBlock.TARGET_BYTES);
  private final KeyCopy lastKey = new KeyCopy();

  /** The block that was written last, until the next key gives it its boundary in the index. */
  private @Nullable BlockHandle pendingHandle;

  /** A block of range tombstones, and where its last one ends. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record RangeBlock(ByteWriter encoded, byte[] end) {}

  private final List<RangeBlock> rangeBlocks = new ArrayList<>();
  private long rangeBytes;

  /** The caller syncs and closes the file. */
  public TableWriter(WritableFile file, FilterKind filterKind, double filterBitsPerKey) {
    out = new BlockWriter(file);
    filter = new FilterWriter(filterKind, filterBitsPerKey);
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
    // A long value starts a new block, so that reading its short neighbours does not read it.
    if (block.length() >= DataBlock.TARGET_BYTES
        || (block.length() > 0 && entry.valueLength() > 8 * DataBlock.TARGET_BYTES)) {
      finishBlock();
    }
    if (pendingHandle != null) {
      index.add(
          IndexWriter.boundaryBetween(lastKey.toArray(), entry.key(), entry.keyLength()),
          pendingHandle);
      pendingHandle = null;
    }
    if (newKey) {
      filter.add(entry.key(), entry.keyLength());
      collector.addKey(entry, rangeDeleted, shared, out.position() + block.length());
    }
    collector.addVersion(entry, newKey);
    DataBlock.appendHeader(block, entry, block.length() == 0 ? 0 : shared);
    if (entry.valueLength() <= BlockFormat.LARGE_VALUE_BYTES) {
      block.put(entry.value(), entry.valueFrom(), entry.valueLength());
    } else {
      pendingHandle = out.chunked(block, entry.value(), entry.valueFrom(), entry.valueLength());
      block.truncate(0);
    }
    lastKey.set(entry);
  }

  private void finishBlock() {
    pendingHandle = out.compressed(block);
    block.clear(64 * DataBlock.TARGET_BYTES);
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

  /** The size of the entries and range tombstones so far. */
  public long bytes() {
    return out.position() + block.length() + rangeBytes;
  }

  /** The heap that waits for the end of the table: the keys' hashes, and the range tombstones. */
  public long bufferedBytes() {
    return Long.BYTES * collector.keys() + 2 * rangeBytes;
  }

  /** Writes the rest of the table, which must not be empty. */
  public TableProperties finish() {
    if (block.length() > 0) {
      finishBlock();
    }
    if (pendingHandle != null) {
      index.add(lastKey.toArray(), pendingHandle);
    }
    IndexLayout data = index.finish(out);
    FilterLayout filterLayout = filter.finish(out, collector.keys());
    IndexWriter rangeIndex = new IndexWriter();
    rangeBlocks.forEach(each -> rangeIndex.add(each.end, out.plain(each.encoded)));
    TableProperties properties =
        collector.finish(lastKey.toArray(), data, filterLayout, rangeIndex.finish(out));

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
