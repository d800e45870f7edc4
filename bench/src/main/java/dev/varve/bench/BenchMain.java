package dev.varve.bench;

import dev.varve.bench.filters.FiltersCommand;
import dev.varve.bench.library.LibraryCommand;
import dev.varve.bench.library.RangesCommand;
import dev.varve.bench.peers.PeersCommand;
import dev.varve.bench.ycsb.YcsbCommand;
import dev.varve.cli.io.Program;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The root of the benchmark commands. */
@Command(
    name = "varve bench",
    description = "Measure Varve. Nothing else should run on the machine meanwhile.",
    subcommands = {
      FiltersCommand.class,
      PeersCommand.class,
      LibraryCommand.class,
      RangesCommand.class,
      YcsbCommand.class
    })
public final class BenchMain {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  BenchMain() {}

  public static void main(String[] args) {
    Program.runAndExit(new CommandLine(new BenchMain()), args);
  }
}
