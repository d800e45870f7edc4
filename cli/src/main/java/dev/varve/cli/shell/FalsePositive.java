package dev.varve.cli.shell;

import dev.varve.cli.experiment.AbsentKeys;
import dev.varve.cli.experiment.TracedLookup;
import dev.varve.cli.io.Arguments;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Screen;
import dev.varve.cli.store.OpenStore;
import dev.varve.cli.store.Target;
import dev.varve.cli.verbs.KeyspaceOption;
import dev.varve.cli.verbs.Verb;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "false-positive",
    description = "Find an absent key that a table's filter lets through.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class FalsePositive implements Verb {
  @Mixin private KeyspaceOption keyspace;

  @Override
  public int run(Target target, Screen screen) {
    OpenStore store = target.open(Target.Intent.READ);
    byte[] key = new AbsentKeys(store, keyspace.in(store)).falsePositive(0);
    TracedLookup traced = TracedLookup.of(store, keyspace.in(store), key, true);
    screen.show(
        traced.toText(true, Arguments::quote, Arguments::quote),
        Json.putBytes(Json.object(), "key", key, false).setAll(traced.toJson()));
    return Program.OK;
  }
}
