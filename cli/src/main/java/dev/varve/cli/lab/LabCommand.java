package dev.varve.cli.lab;

import dev.varve.cli.io.ByteEncoding;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.UserError;
import dev.varve.labs.Lab;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The root of the lab commands, and the two that hand labs out. */
@Command(
    name = "lab",
    description = "Build parts of a store yourself, against checks.",
    footer = {
      "%nExamples:",
      "  varve lab list",
      "  varve lab start bloom my-filter",
      "  varve lab check my-filter"
    },
    subcommands = CheckCommand.class)
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class LabCommand {
  private static final String PAGE = "README.md";

  @Spec private CommandSpec spec;

  public LabCommand() {}

  @Command(
      name = "list",
      description = "Print the labs, one a line.",
      footer = {"%nExample:", "  varve lab list"})
  void list() {
    PrintWriter out = spec.commandLine().getOut();
    for (Lab lab : Lab.values()) {
      out.print(Screen.format("%-9s %s\n", lab.id(), lab.title()));
    }
  }

  @Command(
      name = "start",
      description = "Write a lab's Java file and its instructions into a directory.",
      footer = {"%nExample:", "  varve lab start bloom my-filter"})
  void start(
      @Parameters(paramLabel = "NAME", description = "One of those in 'lab list'.") String name,
      @Parameters(paramLabel = "DIR", description = "Created if need be.") Path directory) {
    List<String> names = Arrays.stream(Lab.values()).map(Lab::id).toList();
    int index = names.indexOf(name.toLowerCase(Locale.ROOT));
    UserError.check(
        index >= 0,
        "there is no lab "
            + ByteEncoding.quote(name)
            + "; the labs are "
            + String.join(", ", names));
    Lab lab = List.of(Lab.values()).get(index);
    Path source = directory.resolve(lab.fileName());
    Path page = directory.resolve(PAGE);
    UserError.check(!Files.isRegularFile(directory), directory + " is a file; name a directory");
    for (Path file : List.of(source, page)) {
      UserError.check(
          !Files.exists(file), file + " exists, and is left as it is; name a new directory");
    }
    try {
      Files.createDirectories(directory);
      Files.writeString(source, lab.starter(), StandardOpenOption.CREATE_NEW);
      Files.writeString(page, lab.page(), StandardOpenOption.CREATE_NEW);
    } catch (IOException e) {
      throw new UserError("cannot write to " + directory + ": " + e);
    }
    Screen.of(spec, false)
        .echo("Read " + page + ", fill in " + source + ", and run 'lab check " + directory + "'.");
  }
}
