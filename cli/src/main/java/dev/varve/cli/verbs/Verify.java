package dev.varve.cli.verbs;

import dev.varve.api.Stats;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Progress;
import dev.varve.cli.io.Screen;
import dev.varve.cli.store.OpenStore;
import dev.varve.cli.store.Target;
import dev.varve.util.Printable;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine.Command;

@Command(
    name = "verify",
    description = "Check every byte of the store. The exit code is 2 if any is damaged.",
    footer = {"%nExample:", "  varve verify data"})
final class Verify implements Verb {
  @Override
  public int run(Target target, Screen screen) {
    OpenStore store = target.open(Target.Intent.READ);
    Stats stats = store.db().stats();
    long bytes = stats.tableBytes() + stats.blobBytes();
    AtomicLong checked = new AtomicLong();
    Progress.run(screen, "verifying", checked::get, bytes, () -> store.verify(checked));
    screen.show(
        "intact: "
            + Screen.count(stats.tables(), "table")
            + (stats.blobFiles() == 0 ? "" : ", " + Screen.count(stats.blobFiles(), "blob file"))
            + ", "
            + Printable.size(bytes),
        Json.object()
            .put("intact", true)
            .put("tables", stats.tables())
            .put("blobFiles", stats.blobFiles())
            .put("bytes", bytes));
    return Program.OK;
  }
}
