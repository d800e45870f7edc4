package dev.varve.manifest;

import dev.varve.base.ByteReader;
import dev.varve.base.FormatStamp;
import dev.varve.base.KeySpan;
import dev.varve.base.Keys;
import dev.varve.base.MalformedException;
import dev.varve.base.RangeTombstone;
import dev.varve.disk.ReadableFile;
import dev.varve.util.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Reads the manifest of format 1, which is one checksummed list of the whole store. Opening such a
 * store for writing replaces it.
 */
final class Format1Manifest {
  private static final int MAX_BYTES = 1 << 30;

  /**
   * Format 1 numbered its levels from the top. They are now counted so that the last is this one.
   */
  private static final int LAST_LEVEL = 6;

  private Format1Manifest() {}

  static Manifest read(ReadableFile file) {
    MalformedException.check(file.size() <= MAX_BYTES, "it is too large");
    byte[] bytes = file.read(0, (int) file.size());
    int end = bytes.length - Integer.BYTES;
    MalformedException.check(
        Bytes.getInt(bytes, end) == Bytes.crc32c(bytes, 0, end), "the checksum does not match");

    ByteReader in = new ByteReader(bytes, FormatStamp.BYTES, end);
    long flushedSequence = in.getVarint();
    long nextFileNumber = in.getVarint();
    List<VersionEdit.LogEntry> logs =
        Stream.generate(() -> VersionEdit.LogEntry.decode(in)).limit(in.getCount()).toList();
    List<VersionEdit.TableEntry> tables = readTables(in);
    List<RangeTombstone> deletions = readRangeDeletions(in);
    in.expectEnd();
    return new Manifest(
        1, new VersionEdit(flushedSequence, nextFileNumber, logs, List.of(), tables), deletions);
  }

  private static List<VersionEdit.TableEntry> readTables(ByteReader in) {
    int level0Runs = in.getCount();
    int runs = in.getCount();
    MalformedException.check(
        level0Runs <= runs && runs - level0Runs <= VersionEdit.MAX_LEVEL,
        "a count is out of range");
    int lastLevel = Math.max(LAST_LEVEL, runs - level0Runs);
    List<VersionEdit.TableEntry> tables = new ArrayList<>();
    for (int run = 0; run < runs; run++) {
      int level = run < level0Runs ? 0 : lastLevel - (runs - 1 - run);
      for (int count = in.getCount(); count > 0; count--) {
        long number = in.getVarint();
        tables.add(
            new VersionEdit.TableEntry(
                level,
                number,
                number,
                in.getVarint(),
                new KeySpan(in.getSized(), Keys.successor(in.getSized())),
                null));
      }
    }
    return tables;
  }

  private static List<RangeTombstone> readRangeDeletions(ByteReader in) {
    List<RangeTombstone> deletions = new ArrayList<>();
    byte[] previousEnd = Bytes.empty();
    for (int count = in.getCount(); count > 0; count--) {
      RangeTombstone deletion = new RangeTombstone(in.getSized(), in.getSized(), in.getVarint());
      MalformedException.check(
          Keys.compare(previousEnd, deletion.start()) <= 0
              && Keys.compare(deletion.start(), deletion.end()) < 0,
          "range deletions overlap");
      deletions.add(deletion);
      previousEnd = deletion.end();
    }
    return deletions;
  }
}
