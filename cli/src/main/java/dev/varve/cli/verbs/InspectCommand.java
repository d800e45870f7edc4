package dev.varve.cli.verbs;

import dev.varve.cli.io.EntryTypes;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.UserError;
import dev.varve.cli.layout.FileKind;
import dev.varve.cli.layout.Section;
import dev.varve.cli.store.Labels;
import dev.varve.disk.LocalDisk;
import dev.varve.disk.ReadableFile;
import dev.varve.manifest.StoreDirectory;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/**
 * Prints a file's layout. It opens no store, so it works on one that is in use or does not open.
 */
@Command(
    name = "inspect",
    description = "Show the layout of a table, log, blob file or manifest, also a damaged one.",
    sortOptions = false,
    abbreviateSynopsis = true,
    footer = {
      "%nExamples:",
      "  varve inspect data/000002.sst --entries",
      "  varve inspect data/MANIFEST"
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class InspectCommand implements Runnable {
  private static final int SHOWN_OF_A_KIND = 12;
  private static final String ROW = "%8s %7s  %-16s  %s";

  private final Supplier<Path> home;

  @Spec private CommandSpec spec;

  @Parameters(paramLabel = "FILE")
  private Path file;

  @Mixin private TypeOptions typeOptions;

  @Option(names = "--entries", description = "List what each block, index, batch and edit holds.")
  private boolean entries;

  @Option(
      names = "--all",
      description = "List every section. Otherwise long series of intact ones are cut short.")
  private boolean all;

  @Option(names = "--json", description = "Print every section as one line of JSON.")
  private boolean json;

  private String series = "";
  private long inSeries;
  private long damaged;

  /** A name that is in {@code home} means that file. */
  public InspectCommand(Supplier<Path> home) {
    this.home = home;
  }

  @Override
  public void run() {
    Path path = Files.exists(home.get().resolve(file)) ? home.get().resolve(file) : file;
    UserError.check(Files.exists(path), "there is no file " + file);
    UserError.check(
        Files.isRegularFile(path),
        file + " is not a file; name a store's MANIFEST, or one of its .sst, .log or .blob files");
    UserError.check(
        !path.endsWith(StoreDirectory.LOCK),
        file + " is only there to be locked, and has no contents");
    Screen screen = Screen.of(spec, json);
    series = "";
    damaged = 0;
    try (ReadableFile opened = new LocalDisk().open(path, false)) {
      FileKind kind = FileKind.of(opened);
      if (json) {
        kind.describe(
            opened,
            labels(),
            section ->
                screen.show(
                    "",
                    entries
                        ? section.toJson().set("contents", Json.strings(section.contents().get()))
                        : section.toJson()));
        return;
      }
      PrintWriter out = screen.out();
      out.print(
          Screen.format(
              "a %s of %s\n" + ROW + "\n",
              kind.word(),
              Screen.count(opened.size(), "byte"),
              "offset",
              "bytes",
              "section",
              "contents"));
      kind.describe(opened, labels(), section -> print(section, out));
      endSeries(out);
      out.print(damaged == 0 ? "" : Screen.count(damaged, "section") + " could not be read\n");
      screen.checkOutput();
    }
  }

  private void print(Section section, PrintWriter out) {
    if (section.damaged() || !section.name().equals(series)) {
      endSeries(out);
      series = section.name();
    }
    damaged += section.damaged() ? 1 : 0;
    if (all || ++inSeries <= SHOWN_OF_A_KIND) {
      out.print(
          Screen.format(
              ROW + "\n",
              section.offset(),
              section.length(),
              section.name(),
              (section.damaged() && !section.isTornTail() ? "DAMAGED: " : "") + section.note()));
      if (entries) {
        section
            .contents()
            .get()
            .forEach(line -> out.print(Screen.format(ROW + "\n", "", "", "", "  " + line)));
      }
    }
  }

  private void endSeries(PrintWriter out) {
    if (inSeries > SHOWN_OF_A_KIND) {
      out.print(
          Screen.format(
              ROW + "\n",
              "",
              "",
              "...",
              Screen.format("%,d more, all intact; --all lists them", inSeries - SHOWN_OF_A_KIND)));
    }
    inSeries = 0;
  }

  /** A file may hold several keyspaces, so what is not of the types is shown as bytes. */
  private Labels labels() {
    EntryTypes types = typeOptions.types();
    return Labels.NAMELESS.typed(keyspace -> types);
  }
}
