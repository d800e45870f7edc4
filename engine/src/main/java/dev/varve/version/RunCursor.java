package dev.varve.version;

import static java.util.Objects.requireNonNull;

import dev.varve.base.Direction;
import dev.varve.base.InternalCursor;
import dev.varve.base.KeySpan;
import dev.varve.base.Keys;
import dev.varve.base.RangeTombstone;
import dev.varve.base.Visibility;
import dev.varve.sstable.ReadPattern;
import dev.varve.sstable.block.BlockReader;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Walks the tables of a sorted run as one, opening each only when it gets there. */
public final class RunCursor extends InternalCursor {
  private final List<TableFile> tables;
  private final Predicate<TableFile> skipped;
  private final Direction direction;
  private final boolean forward;
  private final ReadPattern pattern;
  private final BlockReader blocks = new BlockReader();
  private int index;

  /** The cursor on the table that was entered last, and that table's index. */
  private @Nullable InternalCursor table;

  private int tableIndex = -1;

  /**
   * Walks {@code tables}, which are in order of key and do not overlap.
   *
   * @param skipped the tables that the caller has no use for; they are not read
   */
  public RunCursor(
      List<TableFile> tables,
      Predicate<TableFile> skipped,
      Direction direction,
      ReadPattern pattern) {
    this.tables = tables;
    this.skipped = skipped;
    this.direction = direction;
    this.forward = direction == Direction.FORWARD;
    this.pattern = pattern;
  }

  @Override
  public boolean seek(byte[] bound) {
    // The first table that the walk does not leave before the bound.
    int low = 0;
    for (int high = tables.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (endsBefore(middle, bound) == forward) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    index = forward ? low : low - 1;
    return enterTable(bound);
  }

  @Override
  public boolean seekAhead(byte[] bound) {
    if (endsBefore(index, bound)) {
      return seek(bound);
    }
    InternalCursor current = requireNonNull(table);
    return current.seekAhead(bound) ? setEntry(current) : enterNextTable();
  }

  @Override
  public boolean next() {
    InternalCursor current = requireNonNull(table);
    return current.next() ? setEntry(current) : enterNextTable();
  }

  /** A table can be jumped through only if all of it is older than the tombstone. */
  @Override
  public boolean skipCovered(RangeTombstone tombstone) {
    byte[] bound = forward ? tombstone.end() : tombstone.start();
    while ((compareKey(bound, bound.length) < 0) == forward && isOlder(index, tombstone)) {
      while (endsBefore(index, bound)
          && hasTable(index + step())
          && isOlder(index + step(), tombstone)) {
        index += step();
      }
      if (!endsBefore(index, bound) && seekInTable(bound)) {
        return true;
      } else if (!enterNextTable()) {
        return false;
      }
    }
    return true;
  }

  @Override
  protected byte[] loadValue() {
    return requireNonNull(table).value();
  }

  private boolean enterNextTable() {
    index += step();
    return enterTable(forward ? KeySpan.ALL.start() : KeySpan.ALL.end());
  }

  private boolean enterTable(byte[] bound) {
    for (; hasTable(index); index += step()) {
      if (!endsBefore(index, bound) && seekInTable(bound)) {
        return true;
      }
    }
    return false;
  }

  private boolean seekInTable(byte[] bound) {
    if (skipped.test(tables.get(index))) {
      return false;
    }
    if (table == null || tableIndex != index) {
      table = tables.get(index).reader().cursor(direction, pattern, blocks);
      tableIndex = index;
    }
    return table.seek(bound) && setEntry(table);
  }

  /** Whether the walk leaves this table before it reaches the bound. */
  private boolean endsBefore(int at, byte[] bound) {
    KeySpan span = tables.get(at).span();
    return forward ? Keys.compare(span.end(), bound) <= 0 : Keys.compare(span.start(), bound) >= 0;
  }

  private boolean isOlder(int at, RangeTombstone tombstone) {
    return Visibility.isCovered(tables.get(at).properties().maxSequence(), tombstone.sequence());
  }

  private boolean hasTable(int at) {
    return at >= 0 && at < tables.size();
  }

  private int step() {
    return forward ? 1 : -1;
  }

  public long blocksRead() {
    return blocks.blocksRead();
  }
}
