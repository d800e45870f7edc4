package dev.varve.labs.check;

import static java.util.Objects.requireNonNull;

import dev.varve.labs.api.MergeLab;
import dev.varve.labs.api.MergeLab.Entry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compares a merging scan with a sorted map to which the same writes were made, oldest first. */
public final class MergeChecks {
  public static final List<Check> ALL =
      List.of(
          new Check("keys come in order", trial -> agrees(trial, Cases.DISTINCT)),
          new Check("the newest version wins", trial -> agrees(trial, Cases.OVERWRITTEN)),
          new Check("a tombstone hides its key", trial -> agrees(trial, Cases.DELETED)),
          new Check("a scan keeps to its range", MergeChecks::ranges),
          new Check("it is a proper iterator", MergeChecks::iterator),
          new Check("it reads no further than it must", MergeChecks::lazy),
          new Check("a long stretch of tombstones", MergeChecks::manyTombstones));

  private static final List<String> KEYS = Words.ALL.subList(0, 7);
  private static final int MOST_RUNS = 5;
  private static final int LONG_RUN = 100_000;

  private enum Cases {
    DISTINCT,
    OVERWRITTEN,
    DELETED
  }

  /** Run 0 is the newest. A tombstone has no value. */
  private record Write(int run, String key, @Nullable String value) {
    @Override
    public String toString() {
      return key + (value == null ? " deleted" : "=" + value);
    }
  }

  /** A cursor that counts its steps, and says so when it is misused. */
  private static final class RunCursor implements MergeLab.Cursor {
    final int number;
    final NavigableMap<String, Write> writes = new TreeMap<>();
    @Nullable String key;
    boolean sought;
    int steps;

    RunCursor(int number) {
      this.number = number;
    }

    @Override
    public void seek(String target) {
      sought = true;
      key = writes.ceilingKey(target);
      steps++;
    }

    @Override
    public boolean isValid() {
      Mistake.unless(sought, "The cursor of run %d was used before its first seek.", number);
      return key != null;
    }

    @Override
    public void next() {
      key = writes.higherKey(key());
      steps++;
    }

    @Override
    public String key() {
      Mistake.unless(
          isValid(), "The cursor of run %d was used past its last key. Ask isValid first.", number);
      return Words.copy(requireNonNull(key));
    }

    @Override
    public @Nullable String value() {
      return requireNonNull(writes.get(key())).value;
    }
  }

  private MergeChecks() {}

  private static void agrees(Trial trial, Cases cases) throws Exception {
    forAll(trial, cases, writes -> compare(trial, writes, Words.FIRST, Words.LAST));
  }

  private static void ranges(Trial trial) throws Exception {
    forAll(
        trial,
        Cases.DELETED,
        writes -> {
          for (int from = 0; from < KEYS.size(); from++) {
            for (String to : KEYS.subList(from, KEYS.size())) {
              compare(trial, writes, KEYS.get(from), to);
            }
          }
        });
  }

  private static void iterator(Trial trial) throws Exception {
    forAll(
        trial,
        Cases.DELETED,
        writes -> {
          List<Entry> expected = live(writes, Words.FIRST, Words.LAST);
          for (int asks : new int[] {2, 0}) {
            Iterator<Entry> scan = scan(trial, cursors(writes), Words.FIRST, Words.LAST);
            trial.step(() -> "A scan that calls hasNext " + asks + " times before each next.");
            for (Entry entry : expected) {
              for (int i = 0; i < asks; i++) {
                Mistake.unless(
                    scan.hasNext(),
                    "hasNext returned false before %s. It must not consume an entry.",
                    entry);
              }
              Entry found = scan.next();
              Mistake.unless(
                  entry.equals(found),
                  "next returned %s in place of %s. Only next consumes an entry, with or without hasNext.",
                  found,
                  entry);
            }
            try {
              throw new Mistake(
                  "After the last entry, next returned %s. It must throw NoSuchElementException.",
                  scan.next());
            } catch (NoSuchElementException right) {
              Mistake.unless(!scan.hasNext(), "hasNext returned true after the last entry.");
            }
          }
        });
  }

  private static void lazy(Trial trial) throws Exception {
    trial.given(
        () ->
            "Three runs with 1,000 keys each, and a scan from the middle of which only ten entries are taken.");
    List<Write> writes =
        IntStream.range(0, 3000).mapToObj(i -> new Write(i % 3, Words.numbered(i), "v")).toList();
    List<RunCursor> runs = cursors(writes);
    Iterator<Entry> scan = scan(trial, runs, Words.numbered(1500), Words.LAST);
    for (int i = 1500; i < 1510; i++) {
      Entry entry = scan.next();
      Mistake.unless(
          new Entry(Words.numbered(i), "v").equals(entry),
          "next returned %s in place of %s.",
          entry,
          Words.numbered(i));
    }
    checkSteps(runs, "Seek to the start, and move on only when an entry is asked for.");

    trial.given(() -> "One run with 1,000 tombstones, and a scan that ends at the tenth.");
    runs =
        cursors(
            IntStream.range(0, 1000).mapToObj(i -> new Write(0, Words.numbered(i), null)).toList());
    Mistake.unless(
        !scan(trial, runs, Words.FIRST, Words.numbered(10)).hasNext(), "It found an entry.");
    checkSteps(runs, "A tombstone past the range's end is as good a reason to stop as a value.");
  }

  private static void checkSteps(List<RunCursor> runs, String advice) {
    int steps = runs.stream().mapToInt(run -> run.steps).sum();
    Mistake.unless(
        steps <= 30,
        "The cursors moved %,d times, where about a dozen would do. %s",
        steps,
        advice);
  }

  private static void manyTombstones(Trial trial) throws Exception {
    trial.given(
        () ->
            Trial.format("Run 1 has %,d keys, and run 0 deletes all but the last.", LONG_RUN + 1));
    List<Write> writes = new ArrayList<>(List.of(new Write(1, Words.numbered(LONG_RUN), "v")));
    for (int i = 0; i < LONG_RUN; i++) {
      writes.addAll(
          List.of(new Write(0, Words.numbered(i), null), new Write(1, Words.numbered(i), "v")));
    }
    compare(trial, writes, Words.FIRST, Words.LAST);
  }

  private static void forAll(Trial trial, Cases cases, Trial.Property<Write> property)
      throws Exception {
    Random random = trial.random();
    trial.forAll(
        20,
        size -> {
          Map<String, Write> writes = new TreeMap<>();
          for (int i = 0; i < size; i++) {
            int run = random.nextInt(Math.min(size, MOST_RUNS));
            String key = KEYS.get(random.nextInt(KEYS.size()));
            boolean deletes = cases == Cases.DELETED && random.nextInt(3) == 0;
            writes.put(
                cases == Cases.DISTINCT ? key : key + run,
                new Write(run, key, deletes ? null : random.nextInt(8) == 0 ? "" : "v" + run));
          }
          return List.copyOf(writes.values());
        },
        MergeChecks::describe,
        property);
  }

  private static String describe(List<Write> writes) {
    return writes.isEmpty()
        ? "There are no runs."
        : cursors(writes).stream()
            .map(
                run ->
                    "Run "
                        + run.number
                        + (run.number == 0 ? " (newest): " : ":          ")
                        + run.writes.values())
            .collect(Collectors.joining("\n"));
  }

  private static void compare(Trial trial, List<Write> writes, String from, String to)
      throws Exception {
    List<Entry> expected = live(writes, from, to);
    List<Entry> found = new ArrayList<>();
    // The limit ends an iterator that never does.
    for (Iterator<Entry> scan = scan(trial, cursors(writes), from, to);
        found.size() <= writes.size() && scan.hasNext(); ) {
      found.add(scan.next());
    }
    Mistake.unless(
        found.equals(expected),
        "It gave %s, but a sorted map has %s.%n%s",
        Trial.show(found),
        Trial.show(expected),
        ruleBroken(writes, found, expected, from, to));
  }

  private static String ruleBroken(
      List<Write> writes, List<Entry> found, List<Entry> expected, String from, String to) {
    Optional<String> extra =
        found.stream()
            .filter(entry -> entry != null && !expected.contains(entry))
            .map(Entry::key)
            .findFirst();
    if (extra.isEmpty()) {
      return "Each live key comes once, in ascending order. An empty value is live too.";
    }
    String key = extra.get();
    if (key.compareTo(from) < 0 || key.compareTo(to) >= 0) {
      return "A range has its start and not its end.";
    }
    return live(writes, key, key + "\0").isEmpty()
        ? "The newest version of " + key + " is a tombstone, which hides itself and all older ones."
        : "Only the newest version of " + key + " counts.";
  }

  private static Iterator<Entry> scan(Trial trial, List<RunCursor> runs, String from, String to)
      throws Exception {
    trial.step(() -> "scan(" + from + ", " + to + ")");
    return trial
        .fresh(MergeLab.class)
        .scan(new ArrayList<>(runs), Words.copy(from), Words.copy(to));
  }

  private static List<RunCursor> cursors(List<Write> writes) {
    int count = writes.stream().mapToInt(write -> write.run + 1).max().orElse(0);
    List<RunCursor> runs = IntStream.range(0, count).mapToObj(RunCursor::new).toList();
    writes.forEach(write -> runs.get(write.run).writes.put(write.key, write));
    return runs;
  }

  private static List<Entry> live(List<Write> writes, String from, String to) {
    NavigableMap<String, Entry> map = new TreeMap<>();
    for (Write write :
        writes.stream().sorted(Comparator.comparingInt(Write::run).reversed()).toList()) {
      if (write.value == null) {
        map.remove(write.key);
      } else {
        map.put(write.key, new Entry(write.key, write.value));
      }
    }
    return List.copyOf(map.subMap(from, to).values());
  }
}
