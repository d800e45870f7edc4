package dev.varve.cli.verbs;

import dev.varve.Varve;
import dev.varve.api.Stats;
import dev.varve.base.Printable;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Screen;
import dev.varve.cli.store.Target;
import picocli.CommandLine.Command;

@Command(
    name = "compact",
    description = "Rewrite all tables as one sorted run, without what is dead.",
    footer = {"%nExample:", "  varve compact data"})
final class Compact implements Verb {
  @Override
  public int run(Target target, Screen screen) {
    Varve db = target.open(Target.Intent.CHANGE).db();
    db.flush();
    Stats before = db.stats();
    Stats after =
        DirectoryProgress.watch(
            screen,
            "compacting",
            target.directory(),
            target.directory(),
            () -> {
              db.compact();
              return db.stats();
            });
    screen.report(
        "%s in %s became %s"
            .formatted(
                Printable.size(before.tableBytes()),
                Screen.count(before.sortedRuns(), "run"),
                Printable.size(after.tableBytes())),
        Json.object()
            .put("bytesBefore", before.tableBytes())
            .put("bytesAfter", after.tableBytes()));
    return Program.OK;
  }
}
