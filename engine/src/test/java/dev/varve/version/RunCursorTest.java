package dev.varve.version;

import dev.varve.base.Direction;
import dev.varve.base.InternalCursor;
import dev.varve.sstable.ReadPattern;
import dev.varve.testkit.CursorContract;
import dev.varve.testkit.KeyVersion;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

class RunCursorTest extends CursorContract {
  @Override
  protected InternalCursor cursor(List<KeyVersion> history, Direction direction) {
    TestTables tables = new TestTables();
    Map<String, List<KeyVersion>> byFirstByte =
        history.stream()
            .collect(
                Collectors.groupingBy(
                    version ->
                        version.keyHex().substring(0, Math.min(4, version.keyHex().length()))));
    SortedRun run = new SortedRun(byFirstByte.values().stream().map(tables::of).toList());
    return new RunCursor(run.tables(), table -> false, direction, ReadPattern.scan(1));
  }
}
