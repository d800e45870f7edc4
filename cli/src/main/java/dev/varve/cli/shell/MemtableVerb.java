package dev.varve.cli.shell;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.Inspector.MemtableContents;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Screen;
import dev.varve.cli.store.OpenStore;
import dev.varve.cli.store.Target;
import dev.varve.cli.verbs.Verb;
import dev.varve.util.Printable;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "memtable",
    description = "List the versions in memory, each after its sequence number.")
final class MemtableVerb implements Verb {
  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "At most this many of each memtable. Default: 20.")
  private int limit = 20;

  @Override
  public int run(Target target, Screen screen) {
    OpenStore store = target.open(Target.Intent.READ);
    StringJoiner text = new StringJoiner("\n");
    ObjectNode json = Json.object();
    BiConsumer<String, MemtableContents> add =
        (name, memtable) -> {
          List<String> lines = store.labels().contents(memtable);
          text.add(
              name
                  + ": "
                  + Screen.count(memtable.versions(), "entry")
                  + " in "
                  + Printable.size(memtable.bytes()));
          lines.forEach(line -> text.add("  " + line));
          if (memtable.versions() > memtable.first().size()) {
            text.add("  ...");
          }
          json.putObject(name)
              .put("versions", memtable.versions())
              .put("bytes", memtable.bytes())
              .set("first", Json.strings(lines));
        };
    add.accept("memtable", store.inspector().active(limit));
    store.inspector().frozen(limit).ifPresent(frozen -> add.accept("frozen", frozen));
    screen.show(text.toString(), json);
    return Program.OK;
  }
}
