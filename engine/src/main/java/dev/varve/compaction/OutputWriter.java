package dev.varve.compaction;

import dev.varve.api.FilterPolicy;
import dev.varve.base.Direction;
import dev.varve.base.InternalCursor;
import dev.varve.base.KeySpan;
import dev.varve.base.Keys;
import dev.varve.base.RangeTombstone;
import dev.varve.base.Trailer;
import dev.varve.base.Visibility;
import dev.varve.compaction.RangeTombstoneIterator.Fragment;
import dev.varve.sstable.ReadPattern;
import dev.varve.sstable.Table;
import dev.varve.sstable.TableWriter;
import dev.varve.sstable.block.BlockReader;
import dev.varve.sstable.block.CompressionType;
import dev.varve.util.Bytes;
import dev.varve.version.TableCache;
import dev.varve.version.TableFile;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes sorted entries and range tombstones as a run of synced tables, for a flush or a
 * compaction.
 */
public final class OutputWriter {
  /**
   * Says where a table ends. It is asked about keys in ascending order, and may throw to stop the
   * work.
   */
  public interface Splitter {
    Splitter NEVER = (key, length, table) -> false;

    boolean shouldEndBefore(byte[] key, int length, TableWriter table);
  }

  /** The tables are a new run, whose epoch is the number of the first. */
  static final long OWN_EPOCH = 0;

  private final TableCache tables;
  private final LongSupplier fileNumbers;
  private final TableSettings settings;

  public OutputWriter(TableCache tables, LongSupplier fileNumbers, TableSettings settings) {
    this.tables = tables;
    this.fileNumbers = fileNumbers;
    this.settings = settings;
  }

  public TargetSizes sizes() {
    return settings.sizes();
  }

  FilterPolicy filters() {
    return settings.filters();
  }

  CompressionType compression() {
    return settings.compression();
  }

  TableCache tables() {
    return tables;
  }

  /** For tables that will only be merged, and never looked into. */
  public OutputWriter withoutFilters() {
    return new OutputWriter(tables, fileNumbers, settings.withFilters(FilterPolicy.none()));
  }

  /** Writes entries as they are, with the filter policy's own bits for each key. */
  public List<TableFile> writeOnlyRun(InternalCursor entries, Splitter splitter) {
    return write(
        entries,
        KeySpan.ALL.start(),
        () -> null,
        filters().bitsPerKey(),
        splitter,
        blobFile -> false,
        OWN_EPOCH);
  }

  /**
   * Writes a table of another store again under the same number, with this writer's filter. Its
   * blob files must be here already.
   */
  public TableFile copy(TableFile original) {
    Table table = original.reader();
    InternalCursor entries =
        table.cursor(Direction.FORWARD, ReadPattern.once(1, Long.MAX_VALUE), new BlockReader());
    RangeTombstoneIterator tombstones =
        new RangeTombstoneIterator(
            table.rangeTombstones(), original.span(), new long[0], span -> false);
    original.properties().blobs().forEach(use -> tables.blobs().retain(use.file()));
    // Values that the original has inline stay so, since its number may be a blob file's already.
    TableSettings inline = settings.withoutBlobs();
    try (TableOutput out =
        new TableOutput(
            tables, original.number(), inline, filters().bitsPerKey(), blobFile -> false)) {
      new Input(entries, entries.seek(Bytes.empty()), tombstones::next, Splitter.NEVER).fill(out);
      return out.finish(original.epoch());
    }
  }

  /**
   * Returns the tables, which no manifest lists yet. If it throws, it leaves none behind.
   *
   * @param relocated the blob files whose values are written anew
   * @param epoch the place of all the tables in level 0, or {@link #OWN_EPOCH}
   */
  List<TableFile> write(
      InternalCursor entries,
      byte[] start,
      Supplier<@Nullable Fragment> fragments,
      double filterBitsPerKey,
      Splitter splitter,
      LongPredicate relocated,
      long epoch) {
    Input input = new Input(entries, entries.seek(start), fragments, splitter);
    List<TableFile> written = new ArrayList<>();
    try {
      while (input.hasEntry || input.fragment != null) {
        long number = fileNumbers.getAsLong();
        try (TableOutput out =
            new TableOutput(tables, number, settings, filterBitsPerKey, relocated)) {
          input.fill(out);
          written.add(
              out.finish(
                  epoch != OWN_EPOCH
                      ? epoch
                      : written.isEmpty() ? number : written.get(0).epoch()));
        }
      }
      return written;
    } catch (RuntimeException | Error e) {
      discard(written);
      throw e;
    }
  }

  /** Deletes tables that no manifest will ever list. */
  public void discard(List<TableFile> unlisted) {
    unlisted.forEach(tables::delete);
  }

  /** The entries and the fragments of range tombstones, merged in order of key. */
  private static final class Input {
    private final InternalCursor entries;
    private final Supplier<@Nullable Fragment> fragments;
    private final Splitter splitter;
    boolean hasEntry;
    @Nullable Fragment fragment;

    Input(
        InternalCursor entries,
        boolean hasEntry,
        Supplier<@Nullable Fragment> fragments,
        Splitter splitter) {
      this.entries = entries;
      this.hasEntry = hasEntry;
      this.fragments = fragments;
      this.splitter = splitter;
      this.fragment = fragments.get();
    }

    /**
     * Adds at least one item. A key's versions stay together, since a lookup asks one table of a
     * run.
     */
    void fill(TableOutput out) {
      TableWriter table = out.table();
      for (boolean empty = true; hasEntry || fragment != null; empty = false) {
        if (fragment != null
            && (!hasEntry
                || entries.compareKey(fragment.span().end(), fragment.span().end().length) >= 0)) {
          byte[] end = fragment.span().end();
          add(fragment, table);
          fragment = fragments.get();
          if (splitter.shouldEndBefore(end, end.length, table)) {
            return;
          }
        } else if (splitter.shouldEndBefore(entries.key(), entries.keyLength(), table)
            && !empty
            && !table.continuesKey(entries)) {
          cutFragmentAt(entries.copyKey(), table);
          return;
        } else {
          out.add(entries, isRangeDeleted());
          hasEntry = entries.next();
        }
      }
    }

    /** Whether the current entry is here only for a snapshot from before a range tombstone. */
    private boolean isRangeDeleted() {
      return fragment != null
          && entries.compareKey(fragment.span().start(), fragment.span().start().length) >= 0
          && Visibility.isCovered(Trailer.sequence(entries.trailer()), fragment.sequences().get(0));
    }

    /**
     * Tables of a run must not overlap, so a tombstone that crosses the cut goes into both in part.
     */
    private void cutFragmentAt(byte[] key, TableWriter table) {
      if (fragment != null && Keys.compare(fragment.span().start(), key) < 0) {
        add(fragment.within(fragment.span().start(), key), table);
        fragment = fragment.within(key, fragment.span().end());
      }
    }

    private static void add(Fragment fragment, TableWriter table) {
      for (long sequence : fragment.sequences()) {
        table.add(new RangeTombstone(fragment.span().start(), fragment.span().end(), sequence));
      }
    }
  }
}
