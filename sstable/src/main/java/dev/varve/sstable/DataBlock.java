package dev.varve.sstable;

import dev.varve.base.ByteReader;
import dev.varve.base.ByteWriter;
import dev.varve.base.GetContext;
import dev.varve.base.InternalCursor;
import dev.varve.base.Keys;
import dev.varve.base.Limits;
import dev.varve.base.Trailer;
import dev.varve.base.Visibility;
import dev.varve.sstable.cache.RowCache;
import org.jspecify.annotations.Nullable;

/**
 * The entries of one data block, and the search in it. Each entry is
 *
 * <pre>shared | suffix length | value length | trailer | key suffix | value</pre>
 *
 * <p>with the first four as varints. {@code shared} is exactly how many leading bytes the key has
 * in common with the one before it. A block is small enough to search from its start, so it has no
 * restart points.
 */
final class DataBlock {

  /** How a search of one block ended. */
  enum Search {
    /** The block has no version of the key. */
    ABSENT,
    /** It has some, and no later block need be read. */
    DONE,
    /** It ends in versions of the key, and the search goes on in the next block. */
    CONTINUES
  }

  private DataBlock() {}

  /** Appends all of the entry but its value. */
  static void appendHeader(ByteWriter block, InternalCursor entry, int shared) {
    int suffixLength = entry.keyLength() - shared;
    block.putVarint(shared);
    block.putVarint(suffixLength);
    block.putVarint(entry.valueLength());
    block.putVarint(entry.trailer());
    block.put(entry.key(), shared, suffixLength);
  }

  /**
   * Answers a get without rebuilding any key. {@code matched} is how much of the wanted key the
   * previous entry had: an entry that shares more with that one is still too small, and an entry
   * that shares less is already too large.
   *
   * @param rows the row cache, or null. It is given the entry that ends the search, if that is the
   *     key's newest version in the block and no merge operand
   */
  static Search search(
      ByteReader block, GetContext get, long globalSequence, RowCache.@Nullable TableRows rows) {
    byte[] bytes = block.array();
    byte[] key = get.key();
    int keyLength = get.keyLength();
    int matched = 0;
    boolean seen = false;
    while (block.hasMore()) {
      int shared = block.getVarint(Limits.STORED_KEY_BYTES);
      int suffixLength = block.getVarint(Limits.STORED_KEY_BYTES);
      int valueLength = block.getVarint(Limits.STORED_VALUE_BYTES);
      long trailer = block.getVarint();
      int suffixFrom = block.skip(suffixLength + valueLength);
      if (shared > matched) {
        continue;
      }
      int comparison = 1;
      if (shared == matched) {
        int limit = Math.min(suffixLength, keyLength - matched);
        int same = Keys.sharedPrefix(bytes, suffixFrom, key, matched, limit);
        comparison =
            same == limit
                ? suffixLength - (keyLength - matched)
                : (bytes[suffixFrom + same] & 0xFF) - (key[matched + same] & 0xFF);
        matched += same;
      }
      if (comparison > 0) {
        return seen ? Search.DONE : Search.ABSENT;
      } else if (comparison == 0) {
        trailer = Trailer.withGlobalSequence(Trailer.checked(trailer, valueLength), globalSequence);
        if (Visibility.isVisible(trailer, get.sequence())
            && get.offer(trailer, bytes, suffixFrom + suffixLength, valueLength)) {
          if (rows != null && !seen && !Trailer.type(trailer).isOperand()) {
            rows.add(get, trailer, bytes, suffixFrom + suffixLength, valueLength);
          }
          return Search.DONE;
        }
        seen = true;
      }
    }
    return seen ? Search.CONTINUES : Search.ABSENT;
  }
}
