package dev.varve.memtable;

import dev.varve.base.Direction;
import dev.varve.base.InternalCursor;
import dev.varve.testkit.CursorContract;
import dev.varve.testkit.KeyVersion;
import java.util.List;

class AllVersionsCursorTest extends CursorContract {
  @Override
  protected InternalCursor cursor(List<KeyVersion> history, Direction direction) {
    return Memtables.of(history).allVersions();
  }

  @Override
  protected List<Direction> directions() {
    return List.of(Direction.FORWARD);
  }
}
