package dev.varve.cli.verbs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.Varve;
import dev.varve.api.BackupInfo;
import dev.varve.cli.io.Arguments;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.UserError;
import dev.varve.util.Printable;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Lists, checks and prunes a repository. */
@Command(
    name = "backups",
    description = "List the backups in a repository, check them, or delete old ones.",
    sortOptions = false,
    footer = {
      "%nExamples:",
      "  varve backups /mnt/backups",
      "  varve backups /mnt/backups --verify",
      "  varve backups /mnt/backups --keep 7"
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class BackupsCommand implements Runnable {
  @Spec private CommandSpec spec;

  @Parameters(index = "0", paramLabel = "REPOSITORY")
  private Path repository;

  @Option(
      names = "--verify",
      description = "Check every byte first. The exit code is 2 if any is damaged.")
  private boolean verify;

  @Option(
      names = "--keep",
      paramLabel = "N",
      description = "Delete all but the newest N of each store.")
  private @Nullable Integer keep;

  @Option(names = "--json", description = "Print one line of JSON for each backup.")
  private boolean json;

  public BackupsCommand() {}

  static void checkKeep(@Nullable Integer keep) {
    UserError.check(keep == null || keep >= 1, "--keep must be at least 1");
  }

  /** The path alone does not tell stores apart. */
  static String storeOf(BackupInfo backup) {
    return "%s (%s)"
        .formatted(
            Arguments.quote(backup.store().getBytes(UTF_8)),
            Objects.toString(backup.storeId(), "no identity"));
  }

  static ObjectNode toJson(BackupInfo backup) {
    return Json.object()
        .put("id", backup.id())
        .put("time", backup.time().toString())
        .put("store", backup.store())
        .put("storeId", Objects.toString(backup.storeId(), null))
        .put("files", backup.files())
        .put("bytes", backup.bytes())
        .put("copiedBytes", backup.copiedBytes());
  }

  @Override
  public void run() {
    checkKeep(keep);
    Screen screen = Screen.of(spec, json);
    if (verify) {
      screen.echo("intact: " + Screen.count(Varve.verifyBackups(repository).size(), "backup"));
    }
    if (keep != null) {
      screen.echo(
          "deleted " + Screen.count(Varve.keepLastBackups(repository, keep).size(), "backup"));
    }
    for (BackupInfo backup : Varve.listBackups(repository)) {
      screen.show(
          Screen.format(
              "%4d  %s  %10s  %10s copied  %s",
              backup.id(),
              backup.time().truncatedTo(ChronoUnit.SECONDS),
              Printable.size(backup.bytes()),
              Printable.size(backup.copiedBytes()),
              storeOf(backup)),
          toJson(backup));
    }
  }
}
