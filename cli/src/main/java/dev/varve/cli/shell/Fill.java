package dev.varve.cli.shell;

import dev.varve.cli.experiment.KeyGenerator;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Progress;
import dev.varve.cli.io.Quantities;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.UserError;
import dev.varve.cli.store.ScratchStore;
import dev.varve.cli.store.Target;
import dev.varve.cli.verbs.KeyspaceOption;
import dev.varve.cli.verbs.Verb;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "fill",
    description = "Put made-up keys such as otter-0417, in scattered order.",
    footer = {"%nExamples:", "  fill 500", "  fill 100 --again", "  fill 500 --seed 1042"})
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class Fill implements Verb {
  private final KeyGenerator generator;

  @Parameters(
      index = "0",
      paramLabel = "COUNT",
      converter = Quantities.Count.class,
      description = "As in 500 or 2M.")
  private long count;

  @Option(names = "--again", description = "Start again from the first key, and so overwrite.")
  private boolean again;

  @Option(names = "--delete", description = "Delete keys that earlier fills have made.")
  private boolean delete;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Make other keys, the same for the same N. Later fills keep the seed.")
  private @Nullable Long seed;

  @Mixin private KeyspaceOption keyspace;

  Fill(KeyGenerator generator) {
    this.generator = generator;
  }

  @Override
  public int run(Target target, Screen screen) {
    if (seed != null) {
      generator.seed(seed);
    }
    if (again) {
      generator.rewind();
    }
    AtomicLong done = new AtomicLong();
    Progress.run(
        screen,
        "filling",
        done::get,
        count,
        () ->
            generator.fill(
                target,
                keyspace.name(),
                delete ? KeyGenerator.Mode.DELETE : KeyGenerator.Mode.NEW,
                count,
                done));
    UserError.check(done.get() == count, "interrupted after " + Screen.count(done.get(), "key"));
    screen.report(
        target instanceof ScratchStore
            ? ""
            : (delete ? "deleted " : "put ") + Screen.count(count, "made-up key"),
        Json.object().put("written", count));
    return Program.OK;
  }
}
