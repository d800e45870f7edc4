package dev.varve.cli.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.base.Deadlines;
import dev.varve.cli.io.DirectoryProgress;
import dev.varve.cli.io.KeyLines;
import dev.varve.cli.io.Progress;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.TextFile;
import dev.varve.cli.store.Target;
import dev.varve.manifest.StoreDirectory;
import dev.varve.util.Bytes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;

/** Loads a file: finds out its format, and passes its rows to a {@link RowIngester}. */
public final class Loader {
  private static final Pattern SIGN_OF_COLUMNS = Pattern.compile("[\t,;]|^\\s*[{\\[]");
  private static final Pattern EXPORTED_HEX = Pattern.compile("0x[0-9a-f]*");
  private static final int SUSPECT_LINES = 10;

  private Loader() {}

  public static LoadReport load(
      Path file, LoadOptions options, Target target, String keyspace, Screen screen) {
    // Opens the store first, so that a locked or damaged one is refused before a long read.
    if (Files.exists(target.directory().resolve(StoreDirectory.MANIFEST))) {
      target.open(Target.Intent.READ);
    }
    try (TextFile text = new TextFile(file, options.encoding);
        RowIngester rows = new RowIngester(target)) {
      // An export that comes through a pipe has no name to say what it is.
      Optional<Format> format =
          Optional.ofNullable(options.format)
              .or(() -> Format.ofName(file))
              .or(
                  () ->
                      Optional.of(Format.JSONL)
                          .filter(unused -> "{[".indexOf(text.firstCharacter()) >= 0));
      options.checkFit(format.orElse(Format.KEYS));

      Progress.run(
          screen,
          "reading",
          text::charsRead,
          text.size(),
          () -> {
            switch (format.orElse(Format.KEYS)) {
              case CSV, TSV ->
                  new TableReader(text, options, format.orElseThrow(), keyspace, rows).read();
              case JSONL -> new JsonReader(text, options, keyspace, rows).read();
              case KEYS -> readKeys(text, options, format.isEmpty(), keyspace, rows);
            }
          });
      rows.keyspace(keyspace);
      return DirectoryProgress.watch(
          screen, "writing", target.directory(), target.directory(), rows::commit);
    }
  }

  /** If nothing said that the file is a list, its first lines must not look like another format. */
  private static void readKeys(
      TextFile text, LoadOptions options, boolean assumed, String keyspace, RowSink sink) {
    AtomicLong seen = new AtomicLong();
    KeyLines.forEach(
            text,
            options.keyColumn().plain(),
            (key, line) -> {
              if (seen.incrementAndGet() == 1
                  && options.hex == null
                  && EXPORTED_HEX.matcher(new String(key, UTF_8)).matches()) {
                throw new IllegalArgumentException(
                    "this may be hex; use --hex if it is, or --no-hex if the keys are this text");
              } else if (assumed
                  && seen.get() <= SUSPECT_LINES
                  && SIGN_OF_COLUMNS.matcher(new String(key, UTF_8)).find()) {
                throw new IllegalArgumentException(
                    "this may have columns or fields; say what the file is with --format csv, tsv, jsonl or keys");
              }
              sink.row(new Row(keyspace, key, Bytes.empty(), Deadlines.NEVER), line);
            })
        .ifPresent(sink::remark);
  }
}
