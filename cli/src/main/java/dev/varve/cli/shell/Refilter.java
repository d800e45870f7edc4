package dev.varve.cli.shell;

import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Screen;
import dev.varve.cli.store.Target;
import dev.varve.cli.verbs.Verb;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "refilter",
    description = "Scratch store: flush, and give every table a filter of another size.")
final class Refilter implements Verb {
  @Parameters(
      index = "0",
      paramLabel = "BITS_PER_KEY",
      description = "From 1 to 64, or 0 for no filters.")
  private double bitsPerKey;

  @Option(names = "--ribbon", description = "Ribbon filters in place of Bloom filters.")
  private boolean ribbon;

  @Option(
      names = "--prefixes",
      description = "Also add each key's start up to its first hyphen, as in otter-.")
  private boolean prefixes;

  @Option(names = "--ranges", description = "Also give each table a range filter, for short scans.")
  private boolean ranges;

  @Override
  public int run(Target target, Screen screen) {
    Shell.scratch(target).refilter(bitsPerKey, ribbon, prefixes, ranges);
    screen.report("", Json.object().put("bitsPerKey", bitsPerKey));
    return Program.OK;
  }
}
