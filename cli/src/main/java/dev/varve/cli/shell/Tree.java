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
import java.util.StringJoiner;
import picocli.CommandLine.Command;

@Command(name = "tree", description = "Draw the memtables, and the tables along the key axis.")
final class Tree implements Verb {
  @Override
  public int run(Target target, Screen screen) {
    OpenStore store = target.open(Target.Intent.READ);
    int inMemtable = store.inspector().active(0).versions();
    int frozen = store.inspector().frozen(0).map(MemtableContents::versions).orElse(0);
    StringJoiner text = new StringJoiner("\n");
    text.add(
        "  memtable: "
            + Screen.count(inMemtable, "entry")
            + (frozen > 0 ? "; frozen: " + Screen.count(frozen, "entry") : ""));
    text.add(TreeDiagram.draw(store));
    if (target instanceof ScratchStore scratch) {
      scratch.nextStep().ifPresent(step -> text.add("  next step: " + step));
    }
    screen.show(
        text.toString(),
        Json.object()
            .put("memtable", inMemtable)
            .put("frozen", frozen)
            .set("runs", TreeDiagram.toJson(store)));
    return Program.OK;
  }
}
