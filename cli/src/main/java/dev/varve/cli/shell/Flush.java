package dev.varve.cli.shell;

import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Screen;
import dev.varve.cli.store.Target;
import dev.varve.cli.verbs.Verb;
import picocli.CommandLine.Command;

@Command(name = "flush", description = "Write the memtable out as a table.")
final class Flush implements Verb {
  @Override
  public int run(Target target, Screen screen) {
    target.open(Target.Intent.CHANGE).db().flush();
    screen.report("", Json.object().put("flushed", true));
    return Program.OK;
  }
}
