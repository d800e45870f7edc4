package dev.varve.cli.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.base.Deadlines;
import dev.varve.cli.io.DataType;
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
              .or(() -> Format.ofName(unpacked(file)))
              .or(
                  () ->
                      Optional.of(Format.JSONL)
                          .filter(unused -> "{[".indexOf(text.firstCharacter()) >= 0));
      options.checkFit(format.orElse(Format.KEYS));

      BadRows bad = new BadRows(text, options.skipBadRows);
      Progress.run(
          screen,
          "reading",
          text::charsRead,
          text.size(),
          () -> {
            switch (format.orElse(Format.KEYS)) {
              case CSV, TSV ->
                  new TableReader(text, options, format.orElseThrow(), keyspace, rows, bad).read();
              case JSONL -> new JsonReader(text, options, keyspace, rows, bad).read();
              case KEYS -> readKeys(text, options, format.isEmpty(), keyspace, rows, bad);
            }
          });
      // With no header the first row sets the columns, so it may be the bad one.
      bad.checkEnoughAreGood(rows.count(), options.noHeader ? bad.count() : 1);
      bad.remarks().forEach(rows::remark);
      rows.keyspace(keyspace);
      return DirectoryProgress.watch(
          screen,
          "writing",
          target.directory(),
          target.directory(),
          () -> rows.commit(bad.count(), options.keyColumn().type()));
    }
  }

  private static Path unpacked(Path file) {
    String name = file.toString();
    return TextFile.isPacked(file) ? Path.of(name.substring(0, name.lastIndexOf('.'))) : file;
  }

  /** If nothing said that the file is a list, its first lines must not look like another format. */
  private static void readKeys(
      TextFile text,
      LoadOptions options,
      boolean assumed,
      String keyspace,
      RowSink sink,
      BadRows bad) {
    AtomicLong seen = new AtomicLong();
    DataType keyType = options.keyColumn().type();
    KeyLines.forEach(
            text,
            options.keyColumn().plain(),
            bad::attempt,
            (key, line) -> {
              if (seen.incrementAndGet() == 1
                  && options.hex == null
                  && EXPORTED_HEX.matcher(new String(key, UTF_8)).matches()) {
                throw text.error(
                    line,
                    "this may be hex; use --hex if it is, or --no-hex if the keys are this text");
              } else if (assumed
                  && keyType.parts().size() == 1
                  && seen.get() <= SUSPECT_LINES
                  && SIGN_OF_COLUMNS.matcher(new String(key, UTF_8)).find()) {
                throw text.error(
                    line,
                    "this may have columns or fields; say what the file is with --format csv, tsv, jsonl or keys");
              }
              byte[] stored = keyType.fromCell(key);
              sink.row(new Row(keyspace, stored, Bytes.empty(), Deadlines.NEVER), line);
            })
        .ifPresent(sink::remark);
  }
}
