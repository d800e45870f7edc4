package dev.varve.sstable;

import dev.varve.base.ByteReader;
import dev.varve.base.Cursor;
import dev.varve.base.Limits;
import dev.varve.base.MalformedException;
import dev.varve.base.Trailer;

/** A cursor whose entries come from {@link DataBlock}s. */
abstract class DataBlockCursor extends Cursor {
  ByteReader block = new ByteReader();

  /** How much of the current key is the same as in the entry before it. */
  int shared;

  /**
   * Steps forward to the bound, which is good for one seek. A cursor that has an index does better.
   */
  @Override
  public boolean seek(byte[] bound) {
    boolean more = next();
    while (more && compareKey(bound, bound.length) < 0) {
      more = next();
    }
    return more;
  }

  final void enter(ByteReader entries) {
    MalformedException.check(entries.hasMore(), "a block is empty");
    block = entries;
    value = entries.array();
    keyLength = 0;
  }

  /** Makes the block's next entry the current one. */
  final void decode() {
    shared = block.getVarint(keyLength);
    int suffixLength = block.getVarint(Limits.STORED_KEY_BYTES - shared);
    valueLength = block.getVarint(Limits.STORED_VALUE_BYTES);
    trailer = Trailer.checked(block.getVarint(), valueLength);
    int suffixFrom = block.skip(suffixLength + valueLength);
    valueFrom = suffixFrom + suffixLength;
    setKey(shared, value, suffixFrom, suffixLength);
    MalformedException.check(keyLength > 0, "a key has no keyspace");
  }
}
