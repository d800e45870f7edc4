package dev.varve.cli.store;

import static java.util.Objects.requireNonNull;

import dev.varve.disk.ReadableFile;
import dev.varve.manifest.Manifest;
import dev.varve.manifest.StoreDirectory;
import dev.varve.manifest.VersionEdit;
import dev.varve.manifest.VersionEdit.TableEntry;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * What another process has done to a store. That store is seen only now and then, and its tables do
 * not show how they got where they are. But the manifest has an edit for each step.
 */
public final class WriterHistory {
  private final History history = new History();
  private final Map<Long, TableEntry> tables = new LinkedHashMap<>();
  private boolean hasLooked;

  /** Tells a manifest from the one that replaces it. */
  private List<Long> firstEdit = List.of();

  private long readUpTo;

  public History history() {
    return history;
  }

  /** Records the edits that are new. What the first call finds is the past, and no event. */
  public void readOn(ReadableFile manifest) {
    // Format 1 has no edits.
    if (Manifest.STAMP.check(manifest, 0) > 1) {
      Manifest.read(manifest, this::take);
      hasLooked = true;
    }
  }

  private void take(long offset, long length, VersionEdit edit) {
    List<Long> mark = List.of(length, edit.nextFileNumber(), edit.flushedSequence());
    if (offset == Manifest.HEADER_BYTES && !mark.equals(firstEdit)) {
      firstEdit = mark;
      apply(List.copyOf(tables.keySet()), edit.added(), true);
      readUpTo = offset + length;
    } else if (offset >= readUpTo) {
      apply(edit.removed(), edit.added(), false);
      readUpTo = offset + length;
    }
  }

  private void apply(List<Long> removed, List<TableEntry> added, boolean isNewManifest) {
    Map<Long, TableEntry> gone = new LinkedHashMap<>();
    removed.stream()
        .map(tables::remove)
        .filter(Objects::nonNull)
        .forEach(table -> gone.put(table.number(), table));
    List<TableEntry> made = new ArrayList<>();
    List<TableEntry> moved = new ArrayList<>();
    for (TableEntry table : added) {
      tables.put(table.number(), table);
      TableEntry before = gone.remove(table.number());
      if (before == null) {
        made.add(table);
      } else if (before.level() != table.level()) {
        moved.add(table);
      }
    }
    if (hasLooked) {
      tell(List.copyOf(gone.values()), made, moved, isNewManifest);
    }
  }

  private void tell(
      List<TableEntry> gone, List<TableEntry> made, List<TableEntry> moved, boolean isNewManifest) {
    if (!moved.isEmpty()) {
      add(
          History.Type.COMPACT,
          "moved tables with no rewrite, which left " + describe(moved),
          moved);
    }
    if (gone.isEmpty() && made.isEmpty()) {
      return;
    } else if (isNewManifest) {
      // The last edits of the old manifest went with it, so only their sum is known.
      add(
          History.Type.COMPACT,
          "added %s and removed %s, in one step or more".formatted(describe(made), describe(gone)),
          made);
    } else if (made.isEmpty()) {
      add(History.Type.COMPACT, "dropped " + describe(gone), made);
    } else if (!gone.isEmpty()) {
      add(History.Type.COMPACT, "merged " + describe(gone) + " into " + describe(made), made);
    } else if (requireNonNull(made.get(0).properties()).globalSequence() > 0) {
      add(History.Type.FLUSH, "ingested " + describe(made), made);
    } else {
      add(History.Type.FLUSH, "flushed the memtable into " + describe(made), made);
    }
  }

  private void add(History.Type type, String text, List<TableEntry> placed) {
    history.record(type, "the writer " + text, placed.stream().map(WriterHistory::name).toList());
  }

  private static String name(TableEntry table) {
    return StoreDirectory.tableName(table.number());
  }

  private static String describe(List<TableEntry> group) {
    return History.describe(
        group, WriterHistory::name, TableEntry::level, table -> requireNonNull(table.properties()));
  }
}
