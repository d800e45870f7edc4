package dev.varve.cli.transfer;

import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;

/** The formats of files that are loaded and exported. */
public enum Format {
  CSV,
  TSV,
  JSONL,
  KEYS;

  public static Optional<Format> ofName(Path file) {
    String name = file.toString().toLowerCase(Locale.ROOT);
    return Optional.ofNullable(
        switch (name.substring(name.lastIndexOf('.') + 1)) {
          case "csv" -> CSV;
          case "tsv", "tab" -> TSV;
          case "jsonl", "ndjson", "json" -> JSONL;
          case "keys" -> KEYS;
          default -> null;
        });
  }
}
