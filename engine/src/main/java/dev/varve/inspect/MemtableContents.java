package dev.varve.inspect;

import dev.varve.base.Bytes;
import dev.varve.base.Cursor;
import dev.varve.base.RangeDeletions;
import dev.varve.base.StoredEntry;
import dev.varve.memtable.Memtable;
import java.util.ArrayList;
import java.util.List;

/**
 * A memtable at one moment.
 *
 * @param bytes the heap that it takes
 * @param versions how many it holds
 * @param first the first of them, by key and then from newest to oldest
 * @param deletedRanges the first of its range deletions
 */
public record MemtableContents(
    long bytes, int versions, List<StoredEntry> first, List<RangeDeletions.Range> deletedRanges) {
  static MemtableContents of(Memtable memtable, int limit) {
    List<StoredEntry> first = new ArrayList<>();
    Cursor cursor = memtable.allVersions();
    for (boolean more = cursor.seek(Bytes.empty());
        more && first.size() < limit;
        more = cursor.next()) {
      first.add(StoredEntry.at(cursor));
    }
    return new MemtableContents(
        memtable.bytes(),
        memtable.entries(),
        first,
        memtable.rangeDeletions().list().stream().limit(Math.max(0, limit)).toList());
  }
}
