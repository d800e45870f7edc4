package dev.varve.cli.filter;

import dev.varve.filter.FilterType;
import java.util.Locale;
import picocli.CommandLine.Command;

/** The root of the filter commands. */
@Command(
    name = "filter",
    description = "Size, build and query filters, with no store.",
    footer = {"%nExample:", "  varve filter size --keys 1e9 --rate 0.1%%"},
    subcommands = {SizeCommand.class, BuildCommand.class, QueryCommand.class})
public final class FilterCommand {
  public FilterCommand() {}

  static String nameOf(FilterType type) {
    return type.name().toLowerCase(Locale.ROOT);
  }
}
