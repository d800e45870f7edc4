package dev.varve.cli.layout;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.cli.io.Json;
import dev.varve.cli.store.Labels;
import dev.varve.disk.ReadableFile;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** The last records and gaps of some logs, and the count of all their intact records. */
public record LogTail(List<String> names, long intact, List<Section> last) {
  private static final int KEPT = 300;

  public static LogTail of(List<Path> logs, Function<Path, ReadableFile> opener, Labels labels) {
    Deque<Section> last = new ArrayDeque<>();
    AtomicLong intact = new AtomicLong();
    for (Path log : logs) {
      try (ReadableFile file = opener.apply(log)) {
        LogLayout.records(
            file,
            labels,
            record -> {
              intact.addAndGet(record.damaged() ? 0 : 1);
              last.addLast(record.with(List::of));
              if (last.size() > KEPT) {
                last.removeFirst();
              }
            });
      }
    }
    return new LogTail(
        logs.stream().map(log -> String.valueOf(log.getFileName())).toList(),
        intact.get(),
        List.copyOf(last));
  }

  public ObjectNode toJson() {
    ObjectNode json = Json.object().put("records", intact);
    json.set("names", Json.strings(names));
    return json.set("last", Json.array(last, Section::toJson));
  }
}
