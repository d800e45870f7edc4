package dev.varve.cli.verbs;

import dev.varve.Varve;
import dev.varve.api.BackupInfo;
import dev.varve.cli.io.DirectoryProgress;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Screen;
import dev.varve.cli.store.Target;
import dev.varve.util.Printable;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "backup",
    description = "Add a backup to a repository, copying only what is not there.",
    footer = {
      "%nIt works while a program writes to the store, and is safe to kill.",
      "%nExample:",
      "  varve backup data /mnt/backups --keep 7"
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class BackupVerb implements Verb {
  @Parameters(
      index = "0",
      paramLabel = "REPOSITORY",
      description = "It is created if the directory is absent or empty.")
  private Path repository;

  @Option(
      names = "--keep",
      paramLabel = "N",
      description = "Afterwards, delete all but the newest N backups of each store.")
  private @Nullable Integer keep;

  @Override
  public int run(Target target, Screen screen) {
    BackupsCommand.checkKeep(keep);
    Varve db = target.open(Target.Intent.READ).db();
    BackupInfo backup =
        DirectoryProgress.watch(
            screen,
            "copying",
            target.directory(),
            repository.resolve("objects"),
            () -> db.backup(repository));
    List<Long> deleted = keep == null ? List.of() : Varve.keepLastBackups(repository, keep);
    screen.report(
        "backup %s has %s, of which %s had to be copied%s"
            .formatted(
                backup.id(),
                Printable.size(backup.bytes()),
                Printable.size(backup.copiedBytes()),
                deleted.isEmpty()
                    ? ""
                    : "; deleted " + Screen.count(deleted.size(), "older backup")),
        BackupsCommand.toJson(backup).put("deleted", deleted.size()));
    return Program.OK;
  }
}
