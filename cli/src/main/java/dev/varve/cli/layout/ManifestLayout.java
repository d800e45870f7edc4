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
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Puts the records of a manifest into words, as far as they can be read. Every edit repeats the
 * logs and the flushed sequence number, so those are shown only where they change.
 */
final class ManifestLayout {
  private final ReadableFile file;
  private final Labels labels;
  private final Consumer<Section> sections;
  private long described = FormatStamp.BYTES;
  private VersionEdit previous = Manifest.EMPTY.files();

  ManifestLayout(ReadableFile file, Labels labels, Consumer<Section> sections) {
    this.file = file;
    this.labels = labels;
    this.sections = sections;
  }

  void describe() {
    Section stamp = Section.stamp(Manifest.STAMP, file);
    sections.accept(stamp);
    try {
      if (Manifest.STAMP.check(file, 0) == 1) {
        describeFormat1(Manifest.read(file, (offset, length, edit) -> {}));
      } else {
        Manifest.read(file, this::describeEdit);
      }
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

  /** Format 1 has no edits. It is one list of the whole store, with its range tombstones. */
  private void describeFormat1(Manifest manifest) {
    VersionEdit files = manifest.files();
    String note =
        Screen.count(files.added().size(), "table")
            + Labels.andRangeTombstones(manifest.rangeDeletions().size());
    List<String> contents =
        Stream.concat(
                files.added().stream().map(this::table),
                manifest.rangeDeletions().stream().map(labels::version))
            .toList();
    sections.accept(
        Section.of(
                described,
                file.size() - described,
                "whole store",
                withOtherChanges(List.of(note), files))
            .with(() -> contents));
    described = file.size();
  }

  private void describeEdit(long offset, long length, VersionEdit edit) {
    describeHeaderUpTo(offset);
    List<String> removed =
        edit.removed().stream()
            .map(number -> "removes " + StoreDirectory.tableName(number))
            .toList();
    List<String> added = edit.added().stream().map(table -> "adds " + table(table)).toList();
    List<String> changes = new ArrayList<>();
    changes.addAll(
        removed.size() > 1 ? List.of("removes " + Screen.count(removed.size(), "table")) : removed);
    changes.addAll(added.size() > 1 ? List.of("adds " + summary(edit.added())) : added);
    List<String> contents = new ArrayList<>();
    if (edit.storeId() != null) {
      contents.add("the store's identity is " + edit.storeId());
    }
    if (edit.settings() != null) {
      contents.add(
          "new tables get the filter %s and the compression %s"
              .formatted(edit.settings().filter(), edit.settings().compression()));
    }
    if (removed.size() > 1 || added.size() > 1) {
      contents.addAll(removed);
      contents.addAll(added);
    }
    String note = withOtherChanges(changes, edit);
    if (note.isEmpty()) {
      note = offset == Manifest.HEADER_BYTES ? "an empty store" : "no change";
    }
    sections.accept(Section.of(offset, length, "edit", note).with(() -> contents));
    described = offset + length;
    previous = edit;
  }

  /** The changes to the tables, followed by those to the flushed sequence number and the logs. */
  private String withOtherChanges(List<String> tableChanges, VersionEdit edit) {
    List<String> changes = new ArrayList<>(tableChanges);
    if (edit.flushedSequence() != previous.flushedSequence()) {
      changes.add("writes up to #" + edit.flushedSequence() + " are in tables");
    }
    previous.logs().stream()
        .filter(log -> edit.logs().stream().noneMatch(kept -> kept.number() == log.number()))
        .forEach(log -> changes.add("removes " + StoreDirectory.logName(log.number())));
    edit.logs().stream()
        .filter(log -> !previous.logs().contains(log))
        .forEach(log -> changes.add(log(log)));
    return String.join("; ", changes);
  }

  private String table(VersionEdit.TableEntry table) {
    return Screen.format(
        "L%d %s, %,d bytes, %s to %s",
        table.level(),
        StoreDirectory.tableName(table.number()),
        table.bytes(),
        labels.key(table.span().start()),
        labels.key(table.span().last()));
  }

  private static String summary(List<VersionEdit.TableEntry> tables) {
    return Screen.count(tables.size(), "table")
        + " in "
        + tables.stream()
            .map(table -> "L" + table.level())
            .distinct()
            .collect(Collectors.joining(", "));
  }

  private static String log(VersionEdit.LogEntry log) {
    String name = StoreDirectory.logName(log.number());
    return log.isSealed()
        ? Screen.format(
            "%s is sealed at %,d bytes, %,d synced", name, log.sealedBytes(), log.syncedBytes())
        : "new writes go to " + name;
  }
}
