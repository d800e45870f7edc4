package dev.varve.version;

import dev.varve.base.Direction;
import dev.varve.base.InternalCursor;
import dev.varve.base.MergingCursor;
import dev.varve.testkit.CursorContract;
import dev.varve.testkit.KeyVersion;
import dev.varve.testkit.ListCursor;
import java.util.List;
import java.util.stream.IntStream;

class MergingCursorTest extends CursorContract {
  @Override
  protected InternalCursor cursor(List<KeyVersion> history, Direction direction) {
    int count = 2 + history.size() % 9;
    List<ListCursor> sources =
        IntStream.range(0, count)
            .mapToObj(
                i ->
                    new ListCursor(
                        history.stream().filter(v -> v.sequence() % count == i).toList(),
                        direction))
            .toList();
    return MergingCursor.of(sources, direction);
  }
}
