package dev.varve.cli.verbs;

import dev.varve.Varve;
import dev.varve.api.BackupInfo;
import dev.varve.cli.io.DirectoryProgress;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.UserError;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Makes a store from a backup. */
@Command(
    name = "restore",
    description = "Make a store from a backup, checking every byte.",
    sortOptions = false,
    footer = {
      "%nExamples:",
      "  varve restore /mnt/backups data",
      "  varve restore /mnt/backups data --id 3"
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class RestoreCommand implements Runnable {
  @Spec private CommandSpec spec;

  @Parameters(index = "0", paramLabel = "REPOSITORY")
  private Path repository;

  @Parameters(index = "1", paramLabel = "DIR", description = "A directory that is absent or empty.")
  private Path directory;

  @Option(
      names = "--id",
      paramLabel = "N",
      description = "As 'varve backups' lists it. Default: the newest, of whichever store.")
  private @Nullable Long id;

  @Option(names = "--json", description = "Print the result as JSON.")
  private boolean json;

  public RestoreCommand() {}

  @Override
  public void run() {
    UserError.check(!directory.toString().isEmpty(), "the directory's name is empty");
    Screen screen = Screen.of(spec, json);
    BackupInfo backup =
        DirectoryProgress.watch(
            screen,
            "restoring",
            repository.resolve("objects"),
            directory,
            () ->
                id == null
                    ? Varve.restore(repository, directory)
                    : Varve.restore(repository, directory, id));
    screen.report(
        "%s is backup %s, made of %s at %s"
            .formatted(directory, backup.id(), BackupsCommand.storeOf(backup), backup.time()),
        BackupsCommand.toJson(backup));
  }
}
