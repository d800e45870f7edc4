package dev.varve.write;

import dev.varve.base.Keys;
import dev.varve.base.Limits;
import dev.varve.base.MergeOperand;
import dev.varve.base.RangeTombstone;
import dev.varve.base.StoredKey;
import dev.varve.base.ValueType;
import dev.varve.memtable.RangeTombstoneTree;
import dev.varve.read.Lookup;
import dev.varve.util.Printable;
import dev.varve.version.ReadState;
import dev.varve.version.ReadView;
import dev.varve.version.VersionSet;
import dev.varve.wal.Batch;
import dev.varve.wal.BatchReader;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongSupplier;

/**
 * Refuses an append that would make a value too long to be read.
 *
 * <p>An append should not have to read. So each memtable and table keeps an upper bound of the
 * bytes that it holds of any one value. The batch's keys are looked up only if the sum of those
 * bounds is over the limit. The check takes no lock, so concurrent appends can together exceed the
 * limit, by at most their own size.
 */
public final class AppendLimit {
  private AppendLimit() {}

  public static void check(Batch batch, VersionSet versions, LongSupplier clock) {
    ReadState state = versions.current();
    long longest =
        batch.length()
            + state.active().longestValue()
            + (state.frozen() == null ? 0 : state.frozen().longestValue())
            + state.version().longestValue();
    if (longest > Limits.APPENDED_VALUE_BYTES) {
      try (VersionSet.Pin pin = versions.pin()) {
        checkEachKey(batch, ReadView.latest(pin.state(), versions.lastSequence()), clock);
      }
    }
  }

  private static void checkEachKey(Batch batch, ReadView view, LongSupplier clock) {
    Lookup lookup = new Lookup();
    // What the batch's own earlier writes have made of their keys.
    NavigableMap<byte[], Long> lengths = new TreeMap<>(Keys::compare);
    RangeTombstoneTree deleted = RangeTombstoneTree.EMPTY;
    for (BatchReader write = new BatchReader(batch.bytes()); write.next(); ) {
      byte[] key = write.copyKey();
      if (write.type() == ValueType.DELETE_RANGE) {
        lengths.subMap(key, write.copyValue()).clear();
        deleted = deleted.with(new RangeTombstone(key, write.copyValue(), 1));
      } else if (write.type() == ValueType.APPEND) {
        Long before = lengths.get(key);
        if (before == null) {
          boolean present =
              deleted.covering(key, key.length, 1).isGap() && lookup.contains(view, key, clock);
          before = present ? lookup.valueLength() : 0;
        }
        long after = before + write.valueLength() - MergeOperand.HEADER_BYTES;
        if (after > Limits.APPENDED_VALUE_BYTES) {
          throw new IllegalArgumentException(
              "an append would take the value of %s past the limit of %s, which is a quarter of the heap limit (-Xmx) up to 128 MiB; give each item of a long list a key of its own"
                  .formatted(
                      Printable.quoted(StoredKey.userKey(key)),
                      Printable.size(Limits.APPENDED_VALUE_BYTES)));
        }
        lengths.put(key, after);
      } else if (write.type() != ValueType.ADD) {
        lengths.put(key, (long) write.valueLength() - write.type().deadlineBytes());
      }
    }
  }
}
