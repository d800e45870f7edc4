package dev.varve.cli.shell;

import dev.varve.Inspector.MemtableContents;
import dev.varve.cli.experiment.TreeDiagram;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Screen;
import dev.varve.cli.store.OpenStore;
import dev.varve.cli.store.ScratchStore;
import dev.varve.cli.store.Target;
import dev.varve.cli.verbs.Verb;
import java.util.Optional;
import java.util.StringJoiner;
import picocli.CommandLine.Command;

@Command(name = "tree", description = "Draw the memtables, and the tables along the key axis.")
final class Tree implements Verb {
  @Override
  public int run(Target target, Screen screen) {
    OpenStore store = target.open(Target.Intent.READ);
    MemtableContents active = store.inspector().active(1);
    Optional<MemtableContents> frozen = store.inspector().frozen(1);
    StringJoiner text = new StringJoiner("\n");
    text.add(
        "  memtable: " + size(active) + frozen.map(each -> "; frozen: " + size(each)).orElse(""));
    text.add(TreeDiagram.draw(store));
    if (target instanceof ScratchStore scratch) {
      scratch.nextStep().ifPresent(step -> text.add("  next step: " + step));
    }
    screen.show(
        text.toString(),
        Json.object()
            .put("memtable", active.versions())
            .put("frozen", frozen.map(MemtableContents::versions).orElse(0))
            .set("runs", TreeDiagram.toJson(store, store.labels().wide())));
    return Program.OK;
  }

  private static String size(MemtableContents memtable) {
    return Screen.count(memtable.versions(), "entry")
        + (memtable.deletedRanges().isEmpty() ? "" : ", and range tombstones");
  }
}
