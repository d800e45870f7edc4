package dev.varve.cli.layout;

import dev.varve.cli.io.Screen;
import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;
import dev.varve.sstable.blob.BlobFormat;
import java.util.function.Consumer;

/** Puts the blobs of a blob file into words. */
final class BlobLayout {
  private BlobLayout() {}

  /** Nothing marks where a blob starts but the end of the last, so damage hides all that follow. */
  static void describe(ReadableFile file, Consumer<Section> sections) {
    sections.accept(Section.stamp(BlobFormat.STAMP, file));
    try {
      BlobFormat.walk(
          file,
          (offset, length, valueLength) ->
              sections.accept(
                  Section.of(
                      offset, length, "blob", "a value of " + Screen.count(valueLength, "byte"))));
    } catch (CorruptionException e) {
      sections.accept(
          Section.damage(
              e.offset(),
              file.size() - e.offset(),
              "rest",
              e.problem() + "; later blobs cannot be listed, but gets still find them"));
    }
  }
}
