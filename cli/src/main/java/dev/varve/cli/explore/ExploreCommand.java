package dev.varve.cli.explore;

import dev.varve.cli.experiment.KeyGenerator;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.UserError;
import dev.varve.cli.shell.Shell;
import dev.varve.cli.shell.ShellOptions;
import dev.varve.cli.store.ScratchStore;
import dev.varve.cli.store.Target;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Serves the explorer until the program is stopped. */
@Command(
    name = "explore",
    description = "Watch the engine at work, on a page in your browser.",
    sortOptions = false,
    abbreviateSynopsis = true,
    footer = {
      "%nA store that you name is opened read-only, and followed while a program writes it. Only this machine can reach the page.",
      "%nExamples:",
      "  varve explore",
      "  varve explore --script docs/course/6-read-path.varve",
      "  varve explore data --port 8080"
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class ExploreCommand implements Runnable {
  @Spec private CommandSpec spec;
  @Mixin private ShellOptions options;

  @Option(names = "--port", paramLabel = "N", description = "Default: any free one.")
  private int port;

  public ExploreCommand() {}

  @Override
  public void run() {
    Screen screen = Screen.of(spec, false);
    try (Target target = options.newTarget()) {
      KeyGenerator generator = new KeyGenerator();
      if (options.hasScript()) {
        UserError.check(
            target instanceof ScratchStore,
            "--script prepares the scratch store; leave out the directory");
        options.runScript(
            new Shell(target, new Screen(screen.err(), screen.err(), false), generator));
      }
      Explorer explorer = new Explorer(target, generator);
      // Other users of this machine can reach loopback too, and a user's store may be private.
      String path = target instanceof ScratchStore ? "/" : "/" + UUID.randomUUID() + "/";
      try (PageServer server = new PageServer(port, path, explorer::act, screen)) {
        screen.out().println(server.address());
        screen.echo("Open that address in a browser. Ctrl-C stops the server.");
        while (true) {
          TimeUnit.SECONDS.sleep(1);
          explorer.releaseIfUnwatched();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
