package dev.varve.cli.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.cli.io.EntryTypes;
import dev.varve.cli.io.UserError;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How to read a file. */
public final class LoadOptions {
  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description =
          "csv, tsv, jsonl (a JSON array too) or keys (one a line, with empty values). Default: by the file's name, or else jsonl if it starts with { or [ and keys if not.")
  @Nullable Format format;

  @Option(
      names = "--key",
      paramLabel = "COLUMN",
      description = "The column or JSON field with the keys. Default: key.")
  @Nullable String key;

  @Option(
      names = "--value",
      paramLabel = "COLUMN",
      description = "The one with the values. Default: value, or the other of two.")
  @Nullable String value;

  @Option(names = "--whole-row", description = "The value is the whole record, as a JSON object.")
  boolean wholeRow;

  @Option(
      names = "--skip-bad-rows",
      description = "Count the rows that cannot be loaded and go on, instead of refusing the file.")
  boolean skipBadRows;

  @Option(
      names = "--no-header",
      description = "The first row is data, and --key and --value are numbers. Default: 1 and 2.")
  boolean noHeader;

  @Option(
      names = "--skip",
      paramLabel = "LINES",
      description = "Leave out this many lines at the start of CSV or TSV.")
  int skip;

  @Option(
      names = "--delimiter",
      paramLabel = "CHAR",
      description = "What separates the columns. Default: what does in the header.")
  @Nullable Character delimiter;

  @Option(
      names = "--quotes",
      negatable = true,
      description = "Whether double quotes enclose a cell, or are part of it. In CSV they enclose.")
  @Nullable Boolean quotes;

  @Option(names = "--trim", description = "Drop the spaces round each cell that has no quotes.")
  boolean trim;

  @Option(
      names = "--hex",
      negatable = true,
      description = "Whether keys and values are written in hex.")
  @Nullable Boolean hex;

  @Option(names = "--encoding", paramLabel = "NAME", description = "Of the file. Default: UTF-8.")
  Charset encoding = UTF_8;

  private EntryTypes types = EntryTypes.BYTES;

  public LoadOptions() {}

  public LoadOptions withTypes(EntryTypes chosen) {
    types = chosen;
    return this;
  }

  public boolean isHex() {
    return hex != null && hex;
  }

  Column keyColumn() {
    return new Column("key", key, isHex(), types.key());
  }

  Column valueColumn() {
    return new Column("value", value, isHex(), types.value());
  }

  /** An option that the format would ignore is a sign that the user meant another format. */
  void checkFit(Format chosen) {
    boolean tabular = noHeader || skip != 0 || delimiter != null || quotes != null || trim;
    UserError.check(skip >= 0, "--skip must not be negative");
    UserError.check(
        !wholeRow || (value == null && types.value().isPlain()),
        "--whole-row takes the place of --value and --value-type");
    UserError.check(
        chosen != Format.KEYS
            || (!tabular && key == null && value == null && !wholeRow && types.value().isPlain()),
        "a list of keys has no columns; give --format csv, tsv or jsonl");
    UserError.check(
        chosen != Format.JSONL || !tabular,
        "--no-header, --skip, --delimiter, --quotes and --trim are for CSV and TSV");
  }
}
