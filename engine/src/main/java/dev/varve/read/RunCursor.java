package dev.varve.read;

import static java.util.Objects.requireNonNull;

import dev.varve.base.Cursor;
import dev.varve.base.Direction;
import dev.varve.sstable.BlockReader;
import dev.varve.sstable.ReadPattern;
import dev.varve.tree.TableFile;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Walks the tables of a sorted run as one, opening each only when it gets there. */
public final class RunCursor extends Cursor {
  private final List<TableFile> tables;
  private final Direction direction;
  private final ReadPattern pattern;
  private final BlockReader blocks = new BlockReader();
  private final BiFunction<TableFile, Cursor, Cursor> wrapper;
  private int index;
  private @Nullable Cursor table;

  /** The tables are in order of key and do not overlap. */
  public RunCursor(List<TableFile> tables, Direction direction, ReadPattern pattern) {
    this(tables, direction, pattern, (table, cursor) -> cursor);
  }

  /** {@code wrapper} is put round each table's cursor. */
  RunCursor(
      List<TableFile> tables,
      Direction direction,
      ReadPattern pattern,
      BiFunction<TableFile, Cursor, Cursor> wrapper) {
    this.wrapper = wrapper;
    this.tables = tables;
    this.direction = direction;
    this.pattern = pattern;
  }

  /** Callers pass only the tables of their range, so a seek tries the first one first. */
  @Override
  public boolean seek(byte[] bound) {
    index = direction == Direction.FORWARD ? 0 : tables.size() - 1;
    return enterTable(bound);
  }

  @Override
  public boolean next() {
    Cursor current = requireNonNull(table);
    if (current.next()) {
      return setEntry(current);
    }
    TableFile done = tables.get(index);
    index += step();
    return enterTable(direction == Direction.FORWARD ? done.largest() : done.smallest());
  }

  private boolean enterTable(byte[] bound) {
    for (; index >= 0 && index < tables.size(); index += step()) {
      table =
          wrapper.apply(
              tables.get(index), tables.get(index).table().cursor(direction, pattern, blocks));
      if (table.seek(bound)) {
        return setEntry(table);
      }
    }
    return false;
  }

  private int step() {
    return direction == Direction.FORWARD ? 1 : -1;
  }

  long blocksRead() {
    return blocks.blocksRead();
  }
}
