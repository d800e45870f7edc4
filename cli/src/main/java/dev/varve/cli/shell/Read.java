package dev.varve.cli.shell;

import dev.varve.cli.experiment.AbsentKeys;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Quantities;
import dev.varve.cli.io.Screen;
import dev.varve.cli.store.OpenStore;
import dev.varve.cli.store.Target;
import dev.varve.cli.verbs.KeyspaceOption;
import dev.varve.cli.verbs.Verb;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "read",
    description = "Get absent keys as a program would, so that compaction learns what they cost.",
    footer = {"%nExamples:", "  read 1000"})
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class Read implements Verb {
  @Parameters(
      index = "0",
      paramLabel = "COUNT",
      converter = Quantities.Count.class,
      description = "As in 500 or 2M.")
  private long count;

  @Mixin private KeyspaceOption keyspace;

  @Override
  public int run(Target target, Screen screen) {
    OpenStore store = target.open(Target.Intent.READ);
    new AbsentKeys(store, keyspace.in(store)).get(count);
    screen.report(
        "looked for "
            + Screen.count(count, "absent key")
            + " in "
            + Screen.count(store.db().stats().sortedRuns(), "run"),
        Json.object().put("gets", count));
    return Program.OK;
  }
}
