package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.cli.demo.DemoCommand;
import dev.varve.cli.filter.FilterCommand;
import dev.varve.error.VarveException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** Parses the command line, and turns failures into a message and an exit code. */
@Command(
    name = "varve",
    description = "An embedded LSM-tree key-value store.",
    footer = "%nThe benchmarks are a program of their own: ./varve bench --help",
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    scope = ScopeType.INHERIT,
    subcommands = {DemoCommand.class, FilterCommand.class})
public final class Main {
  static final int ERROR = 2;

  Main() {}

  public static void main(String[] args) {
    runAndExit(new Main(), args);
  }

  /** Runs a picocli command as a program. */
  public static void runAndExit(Object root, String[] args) {
    // Straight to the descriptor: System.out would hide a closed pipe or a full disk.
    PrintWriter out = new PrintWriter(new FileOutputStream(FileDescriptor.out), true, UTF_8);
    int exitCode = run(root, out, new PrintWriter(System.err, true, UTF_8), args);
    out.flush();
    System.exit(exitCode);
  }

  /** Runs a picocli command, and returns its exit code. */
  public static int run(Object root, PrintWriter out, PrintWriter err, String... args) {
    CommandLine command =
        new CommandLine(root)
            .setOut(out)
            .setErr(err)
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExecutionExceptionHandler((failure, unused, parsed) -> report(failure, err));
    try {
      return command.execute(args);
    } catch (OutOfMemoryError e) {
      err.println("varve: out of memory; give Java more, as in JAVA_OPTS=-Xmx8g");
      return ERROR;
    }
  }

  private static int report(Exception failure, PrintWriter err) {
    if (failure instanceof UserError || failure instanceof VarveException) {
      err.println("varve: " + failure.getMessage());
    } else {
      failure.printStackTrace(err);
    }
    return ERROR;
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"varve " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
