package dev.varve.sstable;

import dev.varve.base.ByteReader;
import dev.varve.base.Direction;
import dev.varve.base.MalformedException;
import dev.varve.disk.ReadableFile;
import dev.varve.error.VarveException;
import dev.varve.sstable.block.BlockReader;
import dev.varve.sstable.block.CompressionDictionary;
import org.jspecify.annotations.Nullable;

/** Steps through a table's index in one direction, and reads the data blocks. */
final class IndexCursor {
  private final ReadableFile file;
  private final TableIndex index;
  private final CompressionDictionary dictionary;
  private final int step;
  private final ReadPattern pattern;
  private final BlockReader reader;
  private final IndexPartition top;
  private IndexPartition partition;
  private int partitionNumber;
  private int block;
  private long offset;
  private int bytesSinceSeek;

  // The block that was read last, while the reader still holds it, and where its entries lie.
  private @Nullable ByteReader loaded;
  private int loadedFrom;
  private int loadedTo;

  IndexCursor(
      ReadableFile file,
      TableIndex index,
      CompressionDictionary dictionary,
      Direction direction,
      ReadPattern pattern,
      BlockReader reader) {
    this.file = file;
    this.index = index;
    this.dictionary = dictionary;
    this.step = direction == Direction.FORWARD ? 1 : -1;
    this.pattern = pattern;
    this.reader = reader;
    this.top = index.top(pattern.fillCache());
    this.partition = top;
  }

  /** Moves to the first block that may hold a key at or after the bound, or else to the last. */
  void seek(byte[] bound) {
    enterPartition(Math.min(top.ceiling(bound, bound.length), top.count() - 1));
    block = Math.min(partition.ceiling(bound, bound.length), partition.count() - 1);
    bytesSinceSeek = 0;
  }

  boolean next() {
    block += step;
    if (block >= 0 && block < partition.count()) {
      return true;
    } else if (partitionNumber + step < 0 || partitionNumber + step >= top.count()) {
      return false;
    }
    enterPartition(partitionNumber + step);
    block = step > 0 ? 0 : partition.count() - 1;
    return true;
  }

  private void enterPartition(int number) {
    partitionNumber = number;
    partition = index.partition(top, number, pattern.fillCache());
  }

  /** Whether the current block is the one that was read last, so that reading it is free. */
  boolean isLoaded() {
    return loaded != null && offset == partition.offset(block);
  }

  /** Reads ahead by as much as was read so far, so a short scan wastes at most half. */
  ByteReader read() {
    if (loaded != null && isLoaded()) {
      loaded.reset(loaded.array(), loadedFrom, loadedTo);
      return loaded;
    }
    loaded = null;
    offset = partition.offset(block);
    int length = partition.length(block);
    int ahead = file.isMapped() ? 0 : bytesSinceSeek;
    ByteReader entries = reader.readDataBlock(file, dictionary, offset, length, step * ahead);
    bytesSinceSeek = (int) Math.min(pattern.maxAheadBytes(), (long) bytesSinceSeek + length);

    loaded = entries;
    loadedFrom = entries.position();
    loadedTo = loadedFrom + entries.remaining();
    return entries;
  }

  /** Where the block that was read last starts. */
  long offset() {
    return offset;
  }

  int length() {
    return partition.length(block);
  }

  /** Lets the cursor defer a large value, which lies in the block that was read last. */
  void deferValueOf(DataBlockCursor entry) {
    loaded = null;
    entry.deferValue(file, partition.handle(block), reader);
  }

  VarveException damage(MalformedException problem) {
    return problem.at(file.path(), offset);
  }
}
