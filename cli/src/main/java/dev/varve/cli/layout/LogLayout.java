package dev.varve.cli.layout;

import dev.varve.base.StoredEntry;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.UserError;
import dev.varve.cli.store.Labels;
import dev.varve.disk.ReadableFile;
import dev.varve.wal.BatchReader;
import dev.varve.wal.LogReader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts the records of a log into words. */
final class LogLayout {
  static final String TORN_TAIL = "torn tail";

  private static final String RECORD = "record";

  static final Pattern NAME = Pattern.compile("\\d{6,18}");

  private LogLayout() {}

  static void describe(ReadableFile file, Labels labels, Consumer<Section> sections) {
    sections.accept(Section.stamp(LogReader.STAMP, file));
    records(file, labels, sections);
  }

  /** The records, and the gaps between them. */
  static void records(ReadableFile file, Labels labels, Consumer<Section> sections) {
    long number = numberOf(file);
    LogReader proof = new LogReader(file, number);
    while (proof.next() != null) {
      // Only a later record can show that a gap was once whole.
    }
    LogReader log = new LogReader(file, number);
    boolean afterGap = false;
    for (LogReader.Item item = log.next(); item != null; item = log.next()) {
      long length = item.end() - item.offset();
      if (item instanceof LogReader.Intact intact && BatchReader.isWellFormed(intact.payload())) {
        sections.accept(record(intact, afterGap, labels));
      } else if (item instanceof LogReader.Intact) {
        sections.accept(
            Section.damage(
                item.offset(), length, RECORD, "its checksum matches, but it is no batch"));
      } else {
        afterGap = true;
        sections.accept(
            item.offset() < proof.provenSynced()
                ? Section.damage(
                    item.offset(),
                    length,
                    RECORD,
                    "unreadable, though a later record says that it was synced")
                : Section.damage(
                    item.offset(),
                    length,
                    TORN_TAIL,
                    "unreadable, and no later record says that it was synced"));
      }
    }
    if (log.length() < file.size()) {
      sections.accept(
          Section.of(log.length(), file.size() - log.length(), "padding", "room for more records"));
    }
  }

  private static Section record(LogReader.Intact record, boolean afterGap, Labels labels) {
    byte[] batch = record.payload();
    long writes = 0;
    String first = "no writes";
    for (BatchReader write = new BatchReader(batch); write.next(); writes++) {
      first = writes == 0 ? describe(write, labels) : first;
    }
    String note =
        (writes > 1 ? Screen.format("a batch of %,d, from ", writes) : "")
            + first
            + (afterGap ? " (after a gap, so not replayed)" : "");
    Section section = Section.of(record.offset(), record.end() - record.offset(), RECORD, note);
    return writes > 1 ? section.with(() -> describeAll(batch, labels)) : section;
  }

  private static List<String> describeAll(byte[] batch, Labels labels) {
    List<String> lines = new ArrayList<>();
    for (BatchReader write = new BatchReader(batch); write.next(); ) {
      lines.add(describe(write, labels));
    }
    return lines;
  }

  private static String describe(BatchReader write, Labels labels) {
    return labels.entry(new StoredEntry(write.copyKey(), 0, write.type(), write.copyValue()));
  }

  static long numberOf(ReadableFile log) {
    Matcher name = NAME.matcher(String.valueOf(log.path().getFileName()));
    UserError.check(
        name.lookingAt(),
        "a log's number is part of its checksums, so the name of "
            + log.path()
            + " must start with it, as in 000007.log");
    return Long.parseLong(name.group());
  }
}
