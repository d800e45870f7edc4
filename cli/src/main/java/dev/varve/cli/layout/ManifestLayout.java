package dev.varve.cli.layout;

import dev.varve.base.ByteReader;
import dev.varve.base.Bytes;
import dev.varve.base.FormatStamp;
import dev.varve.base.MalformedException;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.UserError;
import dev.varve.cli.store.Labels;
import dev.varve.disk.ReadableFile;
import dev.varve.tree.ManifestFile;
import dev.varve.tree.StoreDirectory;
import java.util.function.Consumer;

/**
 * Puts the fields of a manifest into words. {@link ManifestFile} gives all or nothing; this reads
 * as far as it can, and comes to the checksum last.
 */
final class ManifestLayout {
  private final ReadableFile file;
  private final Labels labels;
  private final Consumer<Section> sections;
  private final ByteReader in = new ByteReader();
  private int described = FormatStamp.BYTES;

  ManifestLayout(ReadableFile file, Labels labels, Consumer<Section> sections) {
    this.file = file;
    this.labels = labels;
    this.sections = sections;
  }

  void describe() {
    UserError.check(
        file.size() <= ManifestFile.MAX_BYTES, file.path() + " is too large to be a manifest");
    sections.accept(Section.stamp(ManifestFile.STAMP, file));
    if (file.size() < FormatStamp.BYTES) {
      return;
    }
    byte[] bytes = file.read(0, (int) file.size());
    in.reset(bytes, described, bytes.length);
    try {
      fields();
      int computed = Bytes.crc32c(bytes, 0, in.position());
      MalformedException.check(
          in.getInt() == computed, "the checksum does not match, so any field above may be wrong");
      in.expectEnd();
      emit("checksum", "matches");
    } catch (MalformedException e) {
      sections.accept(
          Section.damage(
              described, (long) bytes.length - described, "rest", String.valueOf(e.getMessage())));
    }
  }

  private void fields() {
    emit(
        "counters",
        Screen.format(
            "writes up to #%d are in tables; the next file is number %d",
            in.getVarint(), in.getVarint()));
    for (int logs = count("log"); logs > 0; logs--) {
      String name = StoreDirectory.logName(in.getVarint());
      long sealed = in.getVarint();
      long synced = in.getVarint();
      emit(
          "log",
          name
              + (sealed == 0
                  ? ", may still grow"
                  : Screen.format(", sealed at %,d bytes, %,d synced", sealed, synced)));
    }
    int level0Runs = in.getCount();
    int runs = in.getCount();
    emit("count", Screen.count(runs, "sorted run") + ", " + level0Runs + " in level 0");
    for (int run = 0; run < runs; run++) {
      for (int tables = in.getCount(); tables > 0; tables--) {
        emit(
            "table",
            Screen.format(
                "L%d %s, %,d bytes, %s to %s",
                Math.max(0, run - level0Runs + 1),
                StoreDirectory.tableName(in.getVarint()),
                in.getVarint(),
                labels.key(in.getSized()),
                labels.key(in.getSized())));
      }
    }
    for (int ranges = count("range deletion"); ranges > 0; ranges--) {
      emit("range deletion", labels.range(in.getSized(), in.getSized()) + " by #" + in.getVarint());
    }
  }

  private int count(String noun) {
    int count = in.getCount();
    emit("count", Screen.count(count, noun));
    return count;
  }

  /** Names the bytes that were read since the last call. */
  private void emit(String name, String note) {
    sections.accept(Section.of(described, (long) in.position() - described, name, note));
    described = in.position();
  }
}
