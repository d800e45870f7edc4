package dev.varve.sstable;

import dev.varve.base.ByteReader;
import dev.varve.base.InternalCursor;
import dev.varve.base.Limits;
import dev.varve.base.MalformedException;
import dev.varve.base.Trailer;
import dev.varve.disk.ReadableFile;
import dev.varve.sstable.block.BlockFormat;
import dev.varve.sstable.block.BlockHandle;
import dev.varve.sstable.block.BlockReader;
import dev.varve.util.Bytes;
import java.lang.ref.WeakReference;
import java.util.function.Supplier;

/** Decodes the entries of one {@link DataBlock}. Its subclasses go on from block to block. */
class DataBlockCursor extends InternalCursor {
  ByteReader block = new ByteReader();

  /** How much of the current key is the same as in the entry before it. */
  int shared;

  private final long globalSequence;
  private int blockStart;
  private boolean firstInBlock;

  // The block of a deferred value: kept until the collector wants the room, and then read again.
  private WeakReference<byte[]> deferredBlock = NO_BLOCK;
  private Supplier<byte[]> readAgain = Bytes::empty;

  private static final WeakReference<byte[]> NO_BLOCK = new WeakReference<>(null);

  DataBlockCursor(long globalSequence) {
    this.globalSequence = globalSequence;
  }

  static DataBlockCursor over(ByteReader block, long globalSequence) {
    DataBlockCursor cursor = new DataBlockCursor(globalSequence);
    cursor.enter(block);
    return cursor;
  }

  /**
   * Seeks by stepping forward, so it cannot go back to an earlier bound. A cursor that has an index
   * does better.
   */
  @Override
  public boolean seek(byte[] bound) {
    boolean more = next();
    while (more && compareKey(bound, bound.length) < 0) {
      more = next();
    }
    return more;
  }

  @Override
  public boolean next() {
    boolean more = block.hasMore();
    if (more) {
      decode();
    }
    return more;
  }

  final void enter(ByteReader entries) {
    MalformedException.check(entries.hasMore(), "a block is empty");
    block = entries;
    blockStart = entries.position();
    value = entries.array();
    keyLength = 0;
  }

  /** Makes the block's next entry the current one. */
  final void decode() {
    firstInBlock = block.position() == blockStart;
    shared = block.getVarint(keyLength);
    int suffixLength = block.getVarint(Limits.STORED_KEY_BYTES - shared);
    valueLength = block.getVarint(Limits.STORED_VALUE_BYTES);
    trailer =
        Trailer.withGlobalSequence(Trailer.checked(block.getVarint(), valueLength), globalSequence);
    int suffixFrom = block.skip(suffixLength + valueLength);
    valueFrom = suffixFrom + suffixLength;
    setKey(shared, value, suffixFrom, suffixLength);
    MalformedException.check(keyLength > 0, "a key has no keyspace");
  }

  /** Whether the current entry is a large value with a block to itself. */
  final boolean hasLargeValue() {
    return valueLength > BlockFormat.LARGE_VALUE_BYTES && firstInBlock && !block.hasMore();
  }

  /**
   * Lets go of the block of a large value. A merge has a cursor on each sorted run but uses one
   * value at a time, so this keeps it from needing a heap of one large value for each run.
   */
  final void deferValue(ReadableFile file, BlockHandle handle, BlockReader reader) {
    deferredBlock = new WeakReference<>(value);
    readAgain = () -> new BlockReader().decode(file, handle, ByteReader::array);
    value = DEFERRED;
    reader.trim();
  }

  @Override
  protected final byte[] loadValue() {
    byte[] bytes = deferredBlock.get();
    if (bytes == null) {
      bytes = readAgain.get();
      deferredBlock = new WeakReference<>(bytes);
    }
    return bytes;
  }
}
