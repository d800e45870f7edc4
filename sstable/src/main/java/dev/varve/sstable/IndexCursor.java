package dev.varve.sstable;

import dev.varve.base.ByteReader;
import dev.varve.base.Direction;
import dev.varve.base.MalformedException;
import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;

/** Steps through a table's index in one direction, and reads the data blocks. */
final class IndexCursor {
  private final ReadableFile file;
  private final TableIndex index;
  private final int step;
  private final ReadPattern pattern;
  private final BlockReader reader;
  private final IndexPartition top;
  private IndexPartition part;
  private int partNumber;
  private int block;
  private long offset;
  private int bytesSinceSeek;

  IndexCursor(
      ReadableFile file,
      TableIndex index,
      Direction direction,
      ReadPattern pattern,
      BlockReader reader) {
    this.file = file;
    this.index = index;
    this.step = direction == Direction.FORWARD ? 1 : -1;
    this.pattern = pattern;
    this.reader = reader;
    this.top = index.top(pattern.keepsIndex());
    this.part = top;
  }

  /** Moves to the first block that may hold a key at or after the bound, or else to the last. */
  void seek(byte[] bound) {
    enterPart(Math.min(top.ceiling(bound, bound.length), top.count() - 1));
    block = Math.min(part.ceiling(bound, bound.length), part.count() - 1);
    bytesSinceSeek = 0;
  }

  boolean next() {
    block += step;
    if (block >= 0 && block < part.count()) {
      return true;
    } else if (partNumber + step < 0 || partNumber + step >= top.count()) {
      return false;
    }
    enterPart(partNumber + step);
    block = step > 0 ? 0 : part.count() - 1;
    return true;
  }

  private void enterPart(int number) {
    partNumber = number;
    part = index.part(top, number, pattern.keepsIndex());
  }

  /** Reads ahead by as much as was read so far, so a short scan wastes at most half. */
  ByteReader read() {
    offset = part.offset(block);
    int length = part.length(block);
    int ahead = file.isMapped() ? 0 : bytesSinceSeek;
    ByteReader entries = reader.readBlock(file, offset, length, step * ahead);
    bytesSinceSeek = (int) Math.min(pattern.maxAheadBytes(), (long) bytesSinceSeek + length);

    return entries;
  }

  /** Where the block that was read last starts. */
  long offset() {
    return offset;
  }

  CorruptionException damage(MalformedException problem) {
    return problem.at(file.path(), offset);
  }
}
