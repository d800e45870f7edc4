package dev.varve.cli;

import dev.varve.Varve;
import dev.varve.api.Codecs;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.api.StoreReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What a directory or a store holds, in a form that can be compared. */
final class Contents {
  private Contents() {}

  static Map<String, String> ofFiles(Path directory) throws IOException {
    Map<String, String> files = new TreeMap<>();
    try (Stream<Path> all = Files.list(directory)) {
      for (Path file : all.toList()) {
        files.put(
            file.getFileName().toString(),
            Files.getLastModifiedTime(file) + HexFormat.of().formatHex(Files.readAllBytes(file)));
      }
    }
    return files;
  }

  /** The store's own keys, as text. */
  static Map<String, String> asText(Path directory) {
    try (Varve db = Varve.builder().readOnly().open(directory)) {
      return new TreeMap<>(db.asMap(Codecs.STRING, Codecs.STRING));
    }
  }

  /** Every keyspace, entry and deadline. */
  static List<String> exactly(Path directory) {
    try (Varve db = Varve.builder().readOnly().open(directory)) {
      List<String> lines = new ArrayList<>(entries(db));
      for (String name : db.keyspaces()) {
        lines.add("keyspace " + name);
        lines.addAll(entries(db.keyspace(name)));
      }
      return lines;
    }
  }

  private static List<String> entries(StoreReader reader) {
    try (Scan scan = reader.scan(KeyRange.all())) {
      return scan.stream()
          .map(
              entry ->
                  HexFormat.of().formatHex(entry.key())
                      + "="
                      + HexFormat.of().formatHex(entry.value())
                      + " "
                      + reader.expiresAt(entry.key()))
          .toList();
    }
  }
}
