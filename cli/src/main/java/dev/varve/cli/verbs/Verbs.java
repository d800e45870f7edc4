package dev.varve.cli.verbs;

import dev.varve.cli.io.Screen;
import dev.varve.cli.store.DirectoryTarget;
import dev.varve.cli.store.Target;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.ToIntFunction;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Wraps each {@link Verb} as a command of the command line or of the shell. */
public final class Verbs {
  private Verbs() {}

  /** The verbs that both the command line and the shell have. */
  public static List<Verb> common() {
    return List.of(
        new Put(),
        new Get(),
        new Delete(),
        new ScanVerb(),
        new Explain(),
        new StatsVerb(),
        new Load(),
        new Export(),
        new Compact(),
        new Verify(),
        new Checkpoint(),
        new BackupVerb(),
        new Salvage());
  }

  /** A command that has the store's directory in front of the verb's own arguments. */
  public static CommandLine onDirectory(Verb verb) {
    PositionalParamSpec directory =
        PositionalParamSpec.builder()
            .index("0")
            .required(true)
            .type(Path.class)
            .paramLabel("DIR")
            .description("The store's directory.")
            .build();
    CommandLine command =
        command(
            verb,
            screen -> {
              try (Target target = new DirectoryTarget(directory.getValue())) {
                return verb.run(target, screen);
              }
            });
    CommandSpec spec = command.getCommandSpec();
    List<PositionalParamSpec> own = List.copyOf(spec.positionalParameters());
    own.forEach(spec::remove);
    spec.addPositional(directory);
    own.forEach(
        each ->
            spec.addPositional(
                each.toBuilder().index(String.valueOf(each.index().min() + 1)).build()));
    return command;
  }

  /** A command on the shell's store. Its examples lose the program's name and the directory. */
  public static CommandLine on(Target target, Verb verb) {
    CommandLine command = command(verb, screen -> verb.run(target, screen));
    var help = command.getCommandSpec().usageMessage();
    help.footer(
        Arrays.stream(help.footer())
            .map(line -> line.replaceFirst("varve (\\S+) data", "$1"))
            .toArray(String[]::new));
    return command;
  }

  private static CommandLine command(Verb verb, ToIntFunction<Screen> work) {
    CommandLine command = new CommandLine(new VerbCommand(work)).addMixin("verb", verb);
    // As in getopt, the word after --prefix is its value, whatever it looks like. An option that
    // takes a list is the exception, because only the next option can end the list.
    return command.setAllowOptionsAsOptionParameters(
        command.getCommandSpec().options().stream().noneMatch(OptionSpec::isMultiValue));
  }

  @Command(sortOptions = false, abbreviateSynopsis = true)
  @SuppressWarnings("NullAway.Init") // picocli fills the fields.
  private static final class VerbCommand implements Callable<Integer> {
    private final ToIntFunction<Screen> work;

    @Spec private CommandSpec spec;

    @Option(names = "--json", order = 100, description = "Print the result as JSON.")
    private boolean json;

    VerbCommand(ToIntFunction<Screen> work) {
      this.work = work;
    }

    @Override
    public Integer call() {
      return work.applyAsInt(Screen.of(spec, json));
    }
  }
}
