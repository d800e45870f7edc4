package dev.varve.cli.layout;

import dev.varve.base.FormatStamp;
import dev.varve.cli.io.Screen;
import dev.varve.cli.store.Labels;
import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;
import dev.varve.manifest.Manifest;
import dev.varve.manifest.StoreDirectory;
import dev.varve.manifest.VersionEdit;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;

/** Puts the records of a manifest into words, as far as they can be read. */
final class ManifestLayout {
  private static final int CHANGES_IN_NOTE = 2;

  private final ReadableFile file;
  private final Labels labels;
  private final Consumer<Section> sections;
  private long described = FormatStamp.BYTES;

  ManifestLayout(ReadableFile file, Labels labels, Consumer<Section> sections) {
    this.file = file;
    this.labels = labels;
    this.sections = sections;
  }

  void describe() {
    Section stamp = Section.stamp(Manifest.STAMP, file);
    sections.accept(stamp);
    try {
      Manifest.read(file, this::describeEdit);
      if (described < file.size()) {
        sections.accept(
            Section.damage(
                described,
                file.size() - described,
                LogLayout.TORN_TAIL,
                "past the committed length, so it does not count"));
      }
    } catch (CorruptionException e) {
      describeHeaderUpTo(e.offset());
      if (described < file.size() || !stamp.damaged()) {
        sections.accept(Section.damage(described, file.size() - described, "rest", e.problem()));
      }
    }
  }

  private void describeHeaderUpTo(long offset) {
    if (described < offset) {
      sections.accept(
          Section.of(described, offset - described, "header", "how much of the file is committed"));
      described = offset;
    }
  }

  private void describeEdit(long offset, long length, VersionEdit edit) {
    describeHeaderUpTo(offset);
    List<String> changes = new ArrayList<>();
    edit.removed().forEach(number -> changes.add("removes " + StoreDirectory.tableName(number)));
    for (VersionEdit.TableEntry table : edit.added()) {
      changes.add(
          Screen.format(
              "adds L%d %s, %,d bytes, %s to %s",
              table.level(),
              StoreDirectory.tableName(table.number()),
              table.bytes(),
              labels.key(table.span().start()),
              labels.key(table.span().last())));
    }
    for (VersionEdit.LogEntry log : edit.logs()) {
      changes.add(
          "log "
              + StoreDirectory.logName(log.number())
              + (log.isSealed()
                  ? Screen.format(
                      ", sealed at %,d bytes, %,d synced", log.sealedBytes(), log.syncedBytes())
                  : ", may still grow"));
    }
    StringJoiner note =
        new StringJoiner("; ").add("writes up to #" + edit.flushedSequence() + " are in tables");
    changes.stream().limit(CHANGES_IN_NOTE).forEach(note::add);
    Section section =
        Section.of(
            offset,
            length,
            "edit",
            note
                + (changes.size() > CHANGES_IN_NOTE
                    ? Screen.format("; and %,d more", changes.size() - CHANGES_IN_NOTE)
                    : ""));
    sections.accept(changes.size() > CHANGES_IN_NOTE ? section.with(() -> changes) : section);
    described = offset + length;
  }
}
