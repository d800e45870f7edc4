package dev.varve.cli.shell;

import dev.varve.cli.experiment.AbsentKeys;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.UserError;
import dev.varve.cli.store.OpenStore;
import dev.varve.cli.store.Target;
import dev.varve.cli.verbs.KeyspaceOption;
import dev.varve.cli.verbs.Verb;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "compare",
    description = "Count the blocks that absent keys cost, with and without filters.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class Compare implements Verb {
  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "KEYS",
      description = "How many. Default: 1000.")
  private int count = 1000;

  @Mixin private KeyspaceOption keyspace;

  @Override
  public int run(Target target, Screen screen) {
    UserError.check(count > 0, "there must be at least one key");
    OpenStore store = target.open(Target.Intent.READ);
    AbsentKeys.Comparison result = new AbsentKeys(store, keyspace.in(store)).compare(count);
    screen.show(
        Screen.format(
            "%s: %s read without filters, %,d with them (%.0f predicted)",
            Screen.count(result.keys(), "absent key"),
            Screen.count(result.blocksWithout(), "block"),
            result.blocksWithFilters(),
            result.predictedBlocks()),
        Json.of(result));
    return Program.OK;
  }
}
