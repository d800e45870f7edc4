package dev.varve.cli.store;

import static java.util.Objects.requireNonNull;

import dev.varve.Inspector;
import dev.varve.Inspector.MemtableContents;
import dev.varve.Inspector.PlacedTable;
import dev.varve.api.FilterPolicy;
import dev.varve.cli.io.Screen;
import dev.varve.sstable.TableProperties;
import dev.varve.util.Printable;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What has happened to a store, found by comparing its tree before and after each change. */
public final class History {
  private static final int KEPT = 200;
  private static final int NAMED_TABLES = 2;

  /** What kind of thing happened. */
  public enum Type {
    FREEZE,
    FLUSH,
    COMPACT,
    CRASH,
    FILTERS,
    SNAPSHOT
  }

  /** One event, numbered from 1, with the tables that it put in place. */
  public record Item(long number, Type type, String text, List<String> tables) {}

  private final Deque<Item> items = new ArrayDeque<>();
  private @Nullable Inspector followed;
  private Map<String, PlacedTable> tables = Map.of();
  private boolean frozen;
  private boolean recovering;
  private long count;
  private long tableBytesWritten;

  void follow(Inspector inspector) {
    followed = inspector;
    inspector.onChange(this::look);
    look();
  }

  /** Closing empties the tree, which is no event. */
  void stopFollowing() {
    followed = null;
  }

  private void look() {
    if (followed == null) {
      return;
    }
    Map<String, PlacedTable> before = tables;
    boolean wasFrozen = frozen;
    tables = new LinkedHashMap<>();
    followed.tables().forEach(table -> tables.put(table.name(), table));
    Optional<MemtableContents> waiting = followed.frozen(0);
    frozen = waiting.isPresent();
    List<PlacedTable> made = missingFrom(before, tables);
    List<PlacedTable> gone = missingFrom(tables, before);
    tableBytesWritten += made.stream().mapToLong(PlacedTable::bytesWritten).sum();
    if (frozen && !wasFrozen) {
      add(
          Type.FREEZE,
          "froze a memtable of " + Screen.count(waiting.get().versions(), "entry"),
          made);
    } else if (gone.isEmpty() && (!made.isEmpty() || (wasFrozen && !frozen))) {
      add(
          Type.FLUSH,
          (recovering ? "recovered the log into " : "flushed the memtable into ") + describe(made),
          made);
    } else if (!gone.isEmpty() && made.isEmpty()) {
      add(Type.COMPACT, "dropped " + describe(gone) + ", because nothing in there was live", made);
    } else if (!gone.isEmpty()) {
      add(Type.COMPACT, "merged " + describe(gone) + " into " + describe(made) + because(), made);
    } else {
      noteMoves(before);
    }
    recovering = false;
  }

  private String because() {
    return ", because "
        + switch (requireNonNull(followed).lastCompactionReason()) {
          case LEVEL0_RUNS, LEVEL_SIZE -> "enough runs of like size had gathered";
          case EXPIRED -> "much of a table had expired";
          case BOTTOMMOST -> "it freed tombstones and old versions that no reader needs";
          case IDLE -> "writes had paused, and small runs are cheap to merge";
          case DEAD_BYTES -> "the dead entries it freed were worth the writing";
          case BLOB_GARBAGE -> "a file of large values was largely garbage";
          case READ -> "reads had wasted more than the merge costs";
          case DISK_SPACE -> "the disk was nearly full";
          case MANUAL -> "you asked for it";
        };
  }

  void noteSnapshot(String text) {
    add(Type.SNAPSHOT, text, List.of());
  }

  private void noteMoves(Map<String, PlacedTable> before) {
    List<PlacedTable> moved =
        before.values().stream().filter(table -> level(table) != levelNow(table)).toList();
    if (!moved.isEmpty()) {
      add(
          Type.COMPACT,
          "moved "
              + describe(moved)
              + " to L"
              + levelNow(moved.get(0))
              + " with no rewrite, because nothing was in the way",
          moved);
    }
  }

  private int levelNow(PlacedTable table) {
    return level(requireNonNull(tables.get(table.name())));
  }

  private static int level(PlacedTable table) {
    return table.info().level();
  }

  private static List<PlacedTable> missingFrom(
      Map<String, PlacedTable> others, Map<String, PlacedTable> these) {
    return these.values().stream().filter(table -> !others.containsKey(table.name())).toList();
  }

  private static String describe(List<PlacedTable> group) {
    return describe(group, PlacedTable::name, History::level, PlacedTable::properties);
  }

  static <T> String describe(
      List<T> group,
      Function<T, String> name,
      ToIntFunction<T> level,
      Function<T, TableProperties> properties) {
    if (group.isEmpty()) {
      return "no table";
    }
    return "%s in %s (%s)"
        .formatted(
            group.size() <= NAMED_TABLES
                ? group.stream().map(name).collect(Collectors.joining(" and "))
                : Screen.count(group.size(), "table"),
            group.stream()
                .map(table -> "L" + level.applyAsInt(table))
                .distinct()
                .collect(Collectors.joining(", ")),
            Screen.count(
                    group.stream().map(properties).mapToLong(TableProperties::entries).sum(),
                    "entry")
                + Labels.andRangeTombstones(
                    group.stream()
                        .map(properties)
                        .mapToLong(TableProperties::rangeTombstones)
                        .sum()));
  }

  void crashed(byte @Nullable [] tornKey) {
    add(
        Type.CRASH,
        tornKey != null
            ? "crashed in the middle of a put of "
                + Printable.quoted(tornKey)
                + ", which never returned"
            : "crashed, and lost all that was in memory",
        List.of());
    frozen = false;
    recovering = true;
  }

  /** Only the one who has read the log can say what was in it. */
  public void replayed(long records, long tornBytes) {
    add(
        Type.CRASH,
        "replayed "
            + Screen.count(records, "record")
            + (tornBytes > 0
                ? ", and dropped a torn tail of " + Screen.count(tornBytes, "byte")
                : ""),
        List.of());
  }

  void refiltered(FilterPolicy filter) {
    double bitsPerKey = filter.bitsPerKey();
    add(
        Type.FILTERS,
        bitsPerKey == 0
            ? "rewrote every table with no filter"
            : Screen.format(
                "rewrote every filter%s for %.1f bits per key%s%s",
                filter.type() == FilterPolicy.Type.RIBBON ? " as a Ribbon filter" : "",
                bitsPerKey,
                filter.prefixes().map(rule -> ", with the prefixes " + rule).orElse(""),
                filter.rangeBitsPerKey() > 0 ? ", and added a range filter" : ""),
        List.of());
  }

  private void add(Type type, String text, List<PlacedTable> placed) {
    record(type, text, placed.stream().map(PlacedTable::name).toList());
  }

  void record(Type type, String text, List<String> placed) {
    items.addLast(new Item(++count, type, text, placed));
    if (items.size() > KEPT) {
      items.removeFirst();
    }
  }

  /** The number of the last event. */
  public long count() {
    return count;
  }

  /** The events after that number, as far as they are still kept. */
  public List<Item> after(long number) {
    return items.stream().filter(item -> item.number > number).toList();
  }

  /** The size of all the tables that flushes and compactions have written. */
  public long tableBytesWritten() {
    return tableBytesWritten;
  }
}
