package dev.varve.labs.check;

import dev.varve.labs.api.TableLab;
import dev.varve.labs.api.TableLab.Entry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Judges a table by its answers and by the blocks that it reads. The format is the student's. */
public final class TableChecks {
  public static final List<Check> ALL =
      List.of(
          new Check(
              "gets give the right answers", trial -> forSmallTables(trial, TableChecks::gets)),
          new Check("a get reads one block", trial -> forSmallTables(trial, TableChecks::oneBlock)),
          new Check("opening reads no data", TableChecks::opening),
          new Check("the filter saves the read", TableChecks::filter),
          new Check(
              "scans give the right answers", trial -> forSmallTables(trial, TableChecks::scans)),
          new Check("a scan reads only its blocks", TableChecks::shortScans));

  private static final int LARGE = 2000;
  private static final int LARGE_PER_BLOCK = 20;

  /** A file that notes which blocks are read. */
  private static final class CountingFile implements TableLab.BlockFile {
    final List<byte[]> blocks = new ArrayList<>();
    final List<Integer> reads = new ArrayList<>();
    boolean finished;

    @Override
    public int append(byte[] block) {
      Mistake.unless(!finished, "A block was appended after write, but a table never changes.");
      blocks.add(block.clone());
      return blocks.size() - 1;
    }

    @Override
    public int blockCount() {
      return blocks.size();
    }

    @Override
    public byte[] read(int number) {
      Mistake.unless(
          number >= 0 && number < blocks.size(),
          "Block %d was read, but the file has %d, which count from 0.",
          number,
          blocks.size());
      reads.add(number);
      return blocks.get(number).clone();
    }
  }

  /** A table that the student's class has written, and that a new object of it has opened. */
  private static final class OpenTable {
    final Trial trial;
    final List<Entry> entries;
    final int perBlock;
    final CountingFile file = new CountingFile();
    final TableLab reader;

    OpenTable(Trial trial, List<Entry> entries, int perBlock, boolean useFilter) throws Exception {
      this.trial = trial;
      this.entries = entries;
      this.perBlock = perBlock;
      trial.step(() -> "write");
      trial.fresh(TableLab.class).write(List.copyOf(entries), perBlock, file);
      file.finished = true;
      // Another table replaces whatever the first write has left in static fields.
      trial.step(() -> "write of a second table, which has only yak=other");
      trial.fresh(TableLab.class).write(List.of(new Entry("yak", "other")), 1, new CountingFile());
      reader = trial.fresh(TableLab.class);
      start(useFilter ? "open" : "open, without the filter");
      reader.open(file, useFilter);
    }

    private void start(String call) {
      trial.step(
          () ->
              file.reads.isEmpty()
                  ? call
                  : Trial.format(
                      "%s, which read %s of the file's %d blocks",
                      call, Trial.show(file.reads), file.blocks.size()));
      file.reads.clear();
    }

    /** Checks a get's answer, and returns the blocks that it read. */
    List<Integer> get(String key, @Nullable String expected) throws IOException {
      start("get(" + key + ")");
      String value = reader.get(Words.copy(key));
      Mistake.unless(
          Objects.equals(value, expected),
          "It returned %s, but the table has %s.",
          quoted(value),
          expected == null ? "no such key" : quoted(expected));
      return List.copyOf(file.reads);
    }

    /** Checks a scan's answer, and returns the blocks that it read. */
    List<Integer> scan(String from, String to) throws IOException {
      start("scan(" + from + ", " + to + ")");
      List<Entry> expected =
          entries.stream()
              .filter(e -> e.key().compareTo(from) >= 0 && e.key().compareTo(to) < 0)
              .toList();
      List<Entry> found = reader.scan(Words.copy(from), Words.copy(to));
      Mistake.unless(
          expected.equals(found),
          "It returned %s, but the range holds %s.%s",
          Trial.show(found),
          Trial.show(expected),
          entries.stream().anyMatch(e -> e.key().equals(from) || e.key().equals(to))
              ? " A range has its start and not its end."
              : "");
      return List.copyOf(file.reads);
    }

    @Nullable String valueOf(String key) {
      return entries.stream()
          .filter(e -> e.key().equals(key))
          .map(Entry::value)
          .findAny()
          .orElse(null);
    }
  }

  private interface TableProperty {
    void check(OpenTable table) throws Exception;
  }

  private TableChecks() {}

  private static void forSmallTables(Trial trial, TableProperty property) throws Exception {
    // Values that a format with separators, or one that counts characters as bytes, gets wrong.
    List<String> values = List.of("red", "green", "blue", "", "a, b=c; d", "caf\u00e9");
    for (boolean useFilter : new boolean[] {false, true}) {
      for (int perBlock : new int[] {2, 1, 3}) {
        trial.forAll(
            9,
            size ->
                Words.some(trial.random(), size).stream()
                    .map(key -> new Entry(key, values.get(trial.random().nextInt(values.size()))))
                    .toList(),
            entries ->
                Trial.format(
                    "A table of %s, with %d to a block, and useFilter %b.",
                    entries, perBlock, useFilter),
            entries -> property.check(new OpenTable(trial, entries, perBlock, useFilter)));
      }
    }
  }

  private static void gets(OpenTable table) throws IOException {
    for (String key : Words.ALL) {
      table.get(key, table.valueOf(key));
    }
    table.get(Words.FIRST, null);
    table.get(Words.LAST, null);
  }

  private static void oneBlock(OpenTable table) throws IOException {
    Map<Integer, List<String>> keysByBlock = new TreeMap<>();
    for (String key : Words.ALL) {
      String value = table.valueOf(key);
      List<Integer> reads = table.get(key, value);
      Mistake.unless(
          reads.size() <= 1,
          "It read the blocks %s. The index, which is in memory, names the only block that could hold the key.",
          Trial.show(reads));
      if (value != null) {
        Mistake.unless(
            reads.size() == 1,
            "It read no block. Keep only the index and the filter in memory, and no data.");
        keysByBlock.computeIfAbsent(reads.get(0), block -> new ArrayList<>()).add(key);
      }
    }
    table.trial.step(() -> "A get of each key.");
    Mistake.unless(
        keysByBlock.size() == (table.entries.size() + table.perBlock - 1) / table.perBlock
            && keysByBlock.values().stream().allMatch(keys -> keys.size() <= table.perBlock),
        "The keys came from these blocks: %s. Every data block but the last must have %d.",
        keysByBlock,
        table.perBlock);
  }

  private static void scans(OpenTable table) throws IOException {
    table.scan(Words.FIRST, Words.LAST);
    for (int from = 0; from < Words.ALL.size(); from++) {
      for (String to : Words.ALL.subList(from, Words.ALL.size())) {
        table.scan(Words.ALL.get(from), to);
      }
    }
  }

  /** It has the even numbers, so that each odd one is absent and within the table's range. */
  private static OpenTable large(Trial trial, boolean useFilter) throws Exception {
    trial.given(
        () ->
            Trial.format(
                "A table of %,d keys (%s, %s and so on), with %d to a block.",
                LARGE, Words.numbered(0), Words.numbered(2), LARGE_PER_BLOCK));
    List<Entry> entries =
        IntStream.range(0, LARGE)
            .mapToObj(
                i -> new Entry(Words.numbered(2 * i), Long.toHexString(trial.random().nextLong())))
            .toList();
    return new OpenTable(trial, entries, LARGE_PER_BLOCK, useFilter);
  }

  private static void opening(Trial trial) throws Exception {
    CountingFile file = large(trial, true).file;
    long read = file.reads.stream().mapToLong(block -> file.blocks.get(block).length).sum();
    long all = file.blocks.stream().mapToLong(block -> block.length).sum();
    String figures = Trial.format("%,d of the file's %,d bytes", read, all);
    Mistake.unless(
        read > 0 && read < all / 5,
        "It read %s, in the blocks %s.%nIt should read the index and the filter, and those are under a fifth: an index needs only one key for each block.",
        figures,
        Trial.show(file.reads));
    trial.remark("It read " + figures + ".");
  }

  private static void filter(Trial trial) throws Exception {
    int without = blocksForAbsentKeys(large(trial, false));
    Mistake.unless(
        without > LARGE / 2,
        "With useFilter false, they read only %,d blocks. The index alone cannot tell that a key is absent. Is the filter asked all the same, or are blocks kept in memory?",
        without);
    int with = blocksForAbsentKeys(large(trial, true));
    Mistake.unless(
        with < LARGE / 25,
        "With the filter they read %,d blocks, and %,d without. Only its false positives, about 1%%, should cost a read: ask it first.",
        with,
        without);
    trial.remark(
        Trial.format(
            "%,d absent keys cost %,d blocks without the filter, and %d with it.",
            LARGE, without, with));
  }

  private static int blocksForAbsentKeys(OpenTable table) throws IOException {
    int blocks = 0;
    for (int i = 0; i < LARGE; i++) {
      blocks += table.get(Words.numbered(2 * i + 1), null).size();
    }
    table.trial.step(() -> Trial.format("%,d gets of absent keys.", LARGE));
    return blocks;
  }

  private static void shortScans(Trial trial) throws Exception {
    OpenTable table = large(trial, true);
    for (int length = 1; length <= 100; length++) {
      int first = trial.random().nextInt(LARGE - length);
      int needed = (first + length - 1) / LARGE_PER_BLOCK - first / LARGE_PER_BLOCK + 1;
      List<Integer> reads =
          table.scan(Words.numbered(2 * first), Words.numbered(2 * (first + length)));
      // An index of last keys cannot tell that the next block starts past the range.
      Mistake.unless(
          reads.size() <= needed + 1,
          "It read the blocks %s, though its entries lie in %d. Start where the index says, and stop at the range's end.",
          Trial.show(reads),
          needed);
    }
  }

  private static String quoted(@Nullable String value) {
    return value == null ? "null" : '"' + value + '"';
  }
}
