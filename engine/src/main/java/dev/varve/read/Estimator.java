package dev.varve.read;

import dev.varve.api.Estimate;
import dev.varve.base.Cursor;
import dev.varve.base.Direction;
import dev.varve.base.Keys;
import dev.varve.base.RangeDeletions;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.memtable.Memtable;
import dev.varve.sstable.TableProperties;
import dev.varve.tree.Moment;
import dev.varve.tree.Run;
import dev.varve.tree.TableFile;
import dev.varve.tree.View;

/** Sizes a range of a view from the tables' indexes, and by counting in the memtables. */
final class Estimator {
  private Estimator() {}

  static Estimate of(View view, Moment moment, Bounds bounds) {
    double keys = 0;
    double bytes = 0;
    byte[] end = bounds.end();
    for (Memtable memtable : view.memtables()) {
      Cursor entry =
          new Undeleted(
              memtable.cursor(Direction.FORWARD, moment.sequence()),
              moment.deletions(),
              Trailer.MAX_SEQUENCE,
              Direction.FORWARD,
              end,
              skipped -> {});
      for (boolean more = entry.seek(bounds.start());
          more && entry.compareKey(end, end.length) < 0;
          more = entry.next()) {
        keys += Trailer.type(entry.trailer()) == ValueType.DELETE ? -1 : 1;
        bytes += entry.keyLength() + (long) entry.valueLength();
      }
    }
    for (Run run : view.levels().runs()) {
      for (TableFile table : run.overlapping(bounds.span())) {
        TableProperties properties = table.properties();
        double share =
            (double) undeletedBytes(table, bounds, moment.deletions()) / properties.dataBytes();
        // A tombstone is no key, and probably hides one.
        keys += share * (properties.keys() - 2 * properties.deletions());
        bytes += share * table.bytes();
      }
    }
    return new Estimate(Math.max(0, Math.round(keys)), Math.round(bytes));
  }

  private static long undeletedBytes(TableFile table, Bounds bounds, RangeDeletions deletions) {
    long bytes = 0;
    byte[] from =
        Keys.compare(bounds.start(), table.smallest()) > 0 ? bounds.start() : table.smallest();
    while (Keys.compare(from, bounds.end()) < 0 && Keys.compare(from, table.largest()) <= 0) {
      RangeDeletions.Range range = deletions.around(from, from.length);
      byte[] to = Keys.compare(range.end(), bounds.end()) < 0 ? range.end() : bounds.end();
      bytes +=
          range.sequence() > table.properties().erasedThrough()
              ? 0
              : table.table().bytesBetween(from, to);
      from = to;
    }
    return bytes;
  }
}
