package dev.varve.cli;

import dev.varve.cli.demo.DemoCommand;
import dev.varve.cli.explore.ExploreCommand;
import dev.varve.cli.filter.FilterCommand;
import dev.varve.cli.io.Program;
import dev.varve.cli.lab.LabCommand;
import dev.varve.cli.shell.ShellCommand;
import dev.varve.cli.simulator.SimulateCommand;
import dev.varve.cli.verbs.BackupsCommand;
import dev.varve.cli.verbs.InspectCommand;
import dev.varve.cli.verbs.RestoreCommand;
import dev.varve.cli.verbs.Verb;
import dev.varve.cli.verbs.Verbs;
import java.nio.file.Path;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The root of the commands. */
@Command(
    name = "varve",
    description = "An embedded LSM-tree key-value store.",
    footer = {
      "%nExamples:",
      "  varve put data greeting hello",
      "  varve get data greeting",
      "  varve explore",
      "%nExit codes: 0 for success, 1 for an absent key, 2 for an error."
    },
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class)
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    String[] words = args.length > 0 ? args : new String[] {"--help"};
    Program.runAndExit(commandsFor(words[0]), words);
  }

  /** Building every command takes longer than a get, so a verb that is named gets only its own. */
  private static CommandLine commandsFor(String name) {
    for (Verb verb : Verbs.common()) {
      if (verb.getClass().getAnnotation(Command.class).name().equals(name)) {
        return Program.withHelp(new CommandLine(new Main()).addSubcommand(Verbs.onDirectory(verb)));
      }
    }
    return commands();
  }

  static CommandLine commands() {
    CommandLine root = new CommandLine(new Main());
    Verbs.common().forEach(verb -> root.addSubcommand(Verbs.onDirectory(verb)));
    Stream.of(
            new InspectCommand(() -> Path.of("")),
            new BackupsCommand(),
            new RestoreCommand(),
            new ShellCommand(),
            new ExploreCommand(),
            new DemoCommand(),
            new LabCommand(),
            new SimulateCommand(),
            new FilterCommand())
        .forEach(root::addSubcommand);
    return Program.withHelp(root).addSubcommand(new CommandLine.HelpCommand());
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"varve " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
