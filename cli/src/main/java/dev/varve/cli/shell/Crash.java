package dev.varve.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.api.Entry;
import dev.varve.cli.experiment.CrashRecovery;
import dev.varve.cli.io.Arguments;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.UserError;
import dev.varve.cli.store.Target;
import dev.varve.cli.verbs.Verb;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "crash",
    description = "Scratch store: lose all that is in memory, and recover from the files.")
final class Crash implements Verb {
  @Option(
      names = "--torn",
      description =
          "Crash in the middle of one more put, whose record is cut short and which never returns.")
  private boolean torn;

  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "KEY",
      description = "Of that put. Default: half-written.")
  private @Nullable String key;

  @Override
  public int run(Target target, Screen screen) {
    UserError.check(torn || key == null, "a KEY is for --torn");
    Entry write = CrashRecovery.defaultTornWrite();
    CrashRecovery replay =
        CrashRecovery.afterCrash(
            Shell.scratch(target),
            !torn
                ? null
                : key == null
                    ? write
                    : new Entry(Arguments.parseText(key).getBytes(UTF_8), write.value()));
    screen.report(
        "",
        Json.object()
            .put("replayed", replay.replayed())
            .put("droppedBytes", replay.droppedBytes()));
    return Program.OK;
  }
}
