package dev.varve.compaction;

import dev.varve.base.GetContext;
import dev.varve.base.InternalCursor;
import dev.varve.base.Keys;
import dev.varve.base.RangeTombstone;
import dev.varve.base.RangeTombstones;
import dev.varve.base.StoredKey;
import dev.varve.base.Trailer;
import dev.varve.base.Visibility;
import dev.varve.memtable.Memtable;
import dev.varve.sstable.block.BlockReader;
import dev.varve.sstable.filter.StoredKeyHash;
import dev.varve.version.ReadView;
import dev.varve.version.TableFile;

/**
 * Tells whether newer writes have overwritten or deleted an entry of a table, without merging with
 * them. For one thread at a time.
 */
final class ShadowCheck extends GetContext {
  private final BlockReader blocks = new BlockReader();

  /** The length of the newer version; negative until one is found that hides the older ones. */
  private int newerLength;

  /**
   * A value in a memtable counts only if it has at most half the entry's size: a flush for its sake
   * would otherwise free nothing.
   */
  boolean isShadowed(ReadView view, InternalCursor entry, int entryRun) {
    byte[] stored = entry.copyKey();
    newerLength = -1;
    // Range tombstones come first, since a key that one covers would ask every filter in vain.
    long written = Trailer.sequence(entry.trailer());
    if (Visibility.isCovered(written, view.newestRangeTombstone(stored, stored.length, written))) {
      return true;
    }
    setKey(
        StoredKey.keyspace(stored),
        StoredKey.userKey(stored),
        StoredKeyHash.of(stored, 0, stored.length));
    sequence = view.sequence();
    for (Memtable memtable : view.memtables()) {
      if (newerLength < 0 && memtable.mightContain(hash())) {
        memtable.get(this);
      }
    }
    newerLength = 2L * newerLength <= entry.lengthWithBlob() ? newerLength : -1;
    for (int run = 0; run < entryRun && newerLength < 0; run++) {
      TableFile file = view.version().run(run).tableFor(stored, stored.length);
      if (file != null && file.reader().mightContain(hash(), blocks)) {
        file.reader().get(this, blocks);
      }
    }
    blocks.trim();
    return newerLength >= 0;
  }

  /** Whether it was a newer version, and not a range tombstone, that hid the last entry. */
  boolean foundNewerVersion() {
    return newerLength >= 0;
  }

  /** Whether range tombstones that every reader sees cover the table, which need not be read. */
  static boolean isDeleted(TableFile table, RangeTombstones tombstones, long oldestReader) {
    for (byte[] key = table.span().start(); Keys.compare(key, table.span().end()) < 0; ) {
      RangeTombstone found = tombstones.covering(key, key.length, oldestReader);
      if (!Visibility.isCovered(table.properties().maxSequence(), found.sequence())) {
        return false;
      }
      key = found.end();
    }
    return true;
  }

  @Override
  public boolean offer(long trailer, byte[] bytes, int from, int length) {
    newerLength = Trailer.type(trailer).isOperand() ? -1 : length;
    return newerLength >= 0;
  }
}
