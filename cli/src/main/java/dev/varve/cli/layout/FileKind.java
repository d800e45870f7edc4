package dev.varve.cli.layout;

import dev.varve.base.FormatStamp;
import dev.varve.cli.io.UserError;
import dev.varve.cli.store.Labels;
import dev.varve.disk.ReadableFile;
import dev.varve.manifest.Manifest;
import dev.varve.manifest.StoreDirectory;
import dev.varve.sstable.TableDump;
import dev.varve.sstable.TableProperties;
import dev.varve.sstable.blob.BlobFormat;
import dev.varve.wal.LogReader;
import java.util.Locale;
import java.util.function.Consumer;

/** The kinds of file that a store has. */
public enum FileKind {
  TABLE,
  LOG,
  BLOB_FILE,
  MANIFEST;

  /**
   * By the stamp, or where that is damaged, by the name. A blob file that was a log is still one.
   */
  public static FileKind of(ReadableFile file) {
    String name = String.valueOf(file.path().getFileName());
    if (LogReader.STAMP.isAt(file, 0)) {
      LogLayout.numberOf(file);
      return LOG;
    } else if (BlobFormat.STAMP.isAt(file, 0) || name.endsWith(".blob")) {
      return BLOB_FILE;
    } else if (Manifest.STAMP.isAt(file, 0)) {
      return MANIFEST;
    } else if (TableProperties.STAMP.isAt(file, 0)
        || TableProperties.STAMP.isAt(file, file.size() - FormatStamp.BYTES)
        || name.contains(".sst")) {
      return TABLE;
    } else if (name.startsWith(StoreDirectory.MANIFEST)) {
      return MANIFEST;
    }
    UserError.check(
        LogLayout.NAME.matcher(name).lookingAt() && name.contains(".log"),
        file.path() + " is not a Varve table, log, blob file or manifest");
    return LOG;
  }

  /** Hands over sections that cover the whole file, in order. */
  public void describe(ReadableFile file, Labels labels, Consumer<Section> sections) {
    switch (this) {
      case TABLE -> {
        TableLayout layout = new TableLayout(labels);
        TableDump.run(
            file,
            (offset, length, piece) -> sections.accept(layout.describe(offset, length, piece)));
      }
      case LOG -> LogLayout.describe(file, labels, sections);
      case BLOB_FILE -> BlobLayout.describe(file, sections);
      case MANIFEST -> new ManifestLayout(file, labels, sections).describe();
    }
  }

  public String word() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
