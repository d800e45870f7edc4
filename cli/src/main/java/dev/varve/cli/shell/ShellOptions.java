package dev.varve.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.cli.io.Quantities;
import dev.varve.cli.io.TextFile;
import dev.varve.cli.io.UserError;
import dev.varve.cli.store.DirectoryTarget;
import dev.varve.cli.store.ScratchStore;
import dev.varve.cli.store.Target;
import java.nio.charset.Charset;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options that the shell and the explorer share: which store, and which script. */
public final class ShellOptions {
  @Parameters(
      arity = "0..1",
      paramLabel = "DIR",
      description =
          "A store. Default: a scratch store with a tiny memtable, which flushes and compacts a step at a time.")
  private @Nullable Path directory;

  @Option(
      names = "--script",
      paramLabel = "FILE",
      description = "Run these shell commands, up to the first error.")
  private @Nullable Path script;

  @Option(names = "--encoding", paramLabel = "NAME", description = "Of the script. Default: UTF-8.")
  private Charset encoding = UTF_8;

  @Option(
      names = "--memtable",
      paramLabel = "SIZE",
      converter = Quantities.Size.class,
      description = "The scratch store's memtable. Default: 8KiB.")
  private @Nullable Long memtableBytes;

  public ShellOptions() {}

  public Target newTarget() {
    if (directory == null) {
      return new ScratchStore(
          memtableBytes != null ? memtableBytes : ScratchStore.DEFAULT_MEMTABLE_BYTES);
    }
    UserError.check(
        memtableBytes == null, "--memtable is for the scratch store; leave out the directory");
    return new DirectoryTarget(directory);
  }

  public boolean hasScript() {
    return script != null;
  }

  /** Runs the script, and shows each command before its output. */
  public void runScript(Shell shell) {
    try (TextFile text = new TextFile(requireNonNull(script), encoding)) {
      shell.runScript(text, true);
    }
  }

  Charset encoding() {
    return encoding;
  }
}
