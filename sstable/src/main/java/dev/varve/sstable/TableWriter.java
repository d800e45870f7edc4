package dev.varve.sstable;

import dev.varve.base.ByteWriter;
import dev.varve.base.Bytes;
import dev.varve.base.Cursor;
import dev.varve.base.KeyCopy;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.disk.WritableFile;
import java.util.Arrays;

/** Writes one table from entries in the order of a forward cursor. For one thread at a time. */
public final class TableWriter {
  private final BlockWriter out;
  private final FilterWriter filter;
  private final IndexWriter index = new IndexWriter();
  private final ByteWriter block = new ByteWriter(2 * DataBlock.TARGET_BYTES);
  private final ExpirySample expiry = new ExpirySample();
  private final KeyCopy lastKey = new KeyCopy();
  private byte[] smallest = Bytes.empty();
  private long entries;
  private long keys;
  private long deletions;
  private long minSequence = Trailer.MAX_SEQUENCE;
  private long maxSequence;
  private int largestValue;

  /** The caller syncs and closes the file. */
  public TableWriter(WritableFile file, FilterKind filterKind, double filterBitsPerKey) {
    out = new BlockWriter(file);
    filter = new FilterWriter(filterKind, filterBitsPerKey);
  }

  /** Adds the cursor's current entry. */
  public void add(Cursor entry) {
    int shared = lastKey.sharedPrefix(entry);
    if (shared < entry.keyLength()) {
      filter.add(entry.key(), entry.keyLength());
      if (keys++ == 0) {
        smallest = Arrays.copyOf(entry.key(), entry.keyLength());
      }
    }
    if (isBlockDone(entry)) {
      finishBlock(IndexWriter.boundaryBetween(lastKey.toArray(), entry.key(), entry.keyLength()));
      shared = 0;
    }
    DataBlock.append(block, entry, shared);
    lastKey.set(entry);
    entries++;
    expiry.add(entry);
    largestValue = Math.max(largestValue, entry.valueLength());
    deletions += Trailer.type(entry.trailer()) == ValueType.DELETE ? 1 : 0;
    minSequence = Math.min(minSequence, Trailer.sequence(entry.trailer()));
    maxSequence = Math.max(maxSequence, Trailer.sequence(entry.trailer()));
  }

  /** A large value starts a new block, so that reading its small neighbours does not read it. */
  private boolean isBlockDone(Cursor next) {
    return block.length() >= DataBlock.TARGET_BYTES
        || (block.length() > 0 && next.valueLength() > 8 * DataBlock.TARGET_BYTES);
  }

  private void finishBlock(byte[] boundary) {
    index.add(boundary, out.compressed(block));
    block.clear(64 * DataBlock.TARGET_BYTES);
  }

  /** Whether the entry is another version of the key that was added last. */
  public boolean continuesKey(Cursor entry) {
    return lastKey.matches(entry);
  }

  /** The size of the data so far. */
  public long bytes() {
    return out.position() + block.length();
  }

  public long keys() {
    return keys;
  }

  /** Writes the rest of the table, which must have at least one entry. */
  public void finish(long erasedThrough) {
    byte[] largest = lastKey.toArray();
    finishBlock(largest);
    long dataBytes = out.position();
    BlockHandle topIndex = index.finish(out);
    FilterLayout layout = filter.finish(out, keys);
    new TableProperties(
            smallest,
            largest,
            entries,
            keys,
            deletions,
            maxSequence,
            largestValue,
            Math.max(erasedThrough, minSequence - 1),
            Math.max(0, expiry.reclaimAt()),
            dataBytes,
            index.partCount(),
            topIndex,
            layout)
        .write(out);
  }
}
