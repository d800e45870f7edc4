package dev.varve.sstable;

import dev.varve.base.Direction;
import dev.varve.base.InternalCursor;
import dev.varve.sstable.block.BlockReader;
import dev.varve.testkit.CursorContract;
import dev.varve.testkit.KeyVersion;
import java.util.List;

class TableCursorTest extends CursorContract {
  @Override
  protected InternalCursor cursor(List<KeyVersion> history, Direction direction) {
    return Tables.of(history).cursor(direction, ReadPattern.scan(1), new BlockReader());
  }
}
