package dev.varve.read;

import dev.varve.base.Cursor;
import dev.varve.base.Direction;
import dev.varve.sstable.ReadPattern;
import dev.varve.testkit.CursorContract;
import dev.varve.testkit.Version;
import dev.varve.tree.Run;
import dev.varve.tree.TestTables;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

class RunCursorTest extends CursorContract {
  @Override
  protected Cursor cursor(List<Version> history, Direction direction) {
    TestTables tables = new TestTables();
    Map<String, List<Version>> byFirstByte =
        history.stream()
            .collect(
                Collectors.groupingBy(
                    version ->
                        version.keyHex().substring(0, Math.min(4, version.keyHex().length()))));
    Run run = new Run(byFirstByte.values().stream().map(tables::of).toList());
    return new RunCursor(run.tables(), direction, ReadPattern.scan(1));
  }
}
