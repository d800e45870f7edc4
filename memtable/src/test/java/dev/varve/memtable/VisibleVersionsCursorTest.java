package dev.varve.memtable;

import dev.varve.base.Direction;
import dev.varve.base.InternalCursor;
import dev.varve.testkit.CursorContract;
import dev.varve.testkit.KeyVersion;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

class VisibleVersionsCursorTest extends CursorContract {
  private static int readAt(List<KeyVersion> history) {
    return history.size() * 2 / 3;
  }

  @Override
  protected InternalCursor cursor(List<KeyVersion> history, Direction direction) {
    return Memtables.of(history).cursor(direction, readAt(history));
  }

  @Override
  protected List<KeyVersion> shown(List<KeyVersion> history) {
    Map<String, KeyVersion> newest = new HashMap<>();
    history.subList(0, readAt(history)).forEach(version -> newest.put(version.keyHex(), version));
    return List.copyOf(newest.values());
  }
}
