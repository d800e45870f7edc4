package dev.varve.store;

import static java.util.Objects.requireNonNull;

import dev.varve.api.SalvageReport;
import dev.varve.base.Bytes;
import dev.varve.base.Cursor;
import dev.varve.base.Direction;
import dev.varve.base.FormatStamp;
import dev.varve.base.Keys;
import dev.varve.base.RangeDeletions;
import dev.varve.base.StoredKey;
import dev.varve.base.Trailer;
import dev.varve.batch.BatchReader;
import dev.varve.disk.ReadableFile;
import dev.varve.error.UnsupportedFormatException;
import dev.varve.error.VarveException;
import dev.varve.memtable.Memtable;
import dev.varve.read.MergingCursor;
import dev.varve.read.Undeleted;
import dev.varve.sstable.SalvageCursor;
import dev.varve.tree.Manifest;
import dev.varve.tree.ManifestFile;
import dev.varve.tree.Span;
import dev.varve.tree.StoreDirectory;
import dev.varve.wal.LogReader;
import dev.varve.write.Batches;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a damaged store as far as it can be read, and lists what cannot. It changes nothing. */
final class Wreck implements AutoCloseable {
  /** The log's writes are newer than any in the tables, whatever the manifest said. */
  private static final long FIRST_LOG_SEQUENCE = Trailer.MAX_SEQUENCE / 2;

  private static final Span ALL_KEYS = new Span(Bytes.empty(), StoredKey.afterAll());

  final Losses losses = new Losses();

  private final StoreDirectory directory;

  private final List<ReadableFile> opened = new ArrayList<>();

  private final Manifest manifest;
  private long logSequence = FIRST_LOG_SEQUENCE;

  Wreck(StoreDirectory directory) {
    this.directory = directory;
    this.manifest = readManifest();
  }

  private Manifest readManifest() {
    List<String> names = directory.disk().list(directory.path());
    try {
      return ManifestFile.read(directory);
    } catch (UnsupportedFormatException e) {
      throw e;
    } catch (VarveException e) {
      List<Manifest.LogEntry> logs = new ArrayList<>();
      List<List<Manifest.TableEntry>> runs = new ArrayList<>();
      for (long number :
          names.stream()
              .flatMapToLong(name -> StoreDirectory.numberOf(name).stream())
              .sorted()
              .toArray()) {
        if (names.contains(StoreDirectory.logName(number))) {
          logs.add(Manifest.LogEntry.growing(number));
        } else {
          runs.add(0, List.of(new Manifest.TableEntry(number, 0, ALL_KEYS)));
        }
      }
      if (logs.isEmpty() && runs.isEmpty()) {
        throw new VarveException(directory.path() + " has no tables or logs to salvage", e);
      }
      losses.add(new SalvageReport.LostManifest(StoreDirectory.MANIFEST));
      return new Manifest(0, 0, logs, runs.size(), runs, List.of());
    }
  }

  /** Every readable version. The losses are complete once this has been walked to its end. */
  Cursor entries(long memtableBytes) {
    Memtable logged = new Memtable(memtableBytes);
    manifest.logs().forEach(log -> replay(log, logged));
    List<Cursor> sources = new ArrayList<>(List.of(logged.allVersions()));
    for (int i = 0; i < manifest.runs().size(); i++) {
      int run = i;
      sources.add(
          new ChainedCursor(manifest.runs().get(run).iterator(), table -> open(table, run)));
    }
    RangeDeletions deletions =
        logged.rangeDeletions().over(RangeDeletions.of(manifest.deletions()));
    return new Undeleted(
        MergingCursor.of(sources, Direction.FORWARD),
        deletions,
        Trailer.MAX_SEQUENCE,
        Direction.FORWARD,
        StoredKey.afterAll(),
        skipped -> {});
  }

  private void replay(Manifest.LogEntry log, Memtable memtable) {
    String name = StoreDirectory.logName(log.number());
    long end = 0;
    try (ReadableFile file = directory.openListed(directory.file(name), false)) {
      LogReader reader = new LogReader(file, log.number());
      for (LogReader.Item item = reader.next(); item != null; item = reader.next()) {
        if (item instanceof LogReader.Intact record && BatchReader.isWellFormed(record.payload())) {
          logSequence = Batches.apply(record.payload(), logSequence, memtable);
        } else {
          losses.add(
              new SalvageReport.LostRecords(name, item.offset(), item.end() - item.offset()));
        }
        end = item.end();
      }
      if (file.size() >= Math.max(FormatStamp.BYTES, log.sealedBytes())) {
        return;
      }
    } catch (VarveException e) {
      // The file is missing or the device fails: the rest is lost, as when it is cut short.
    }
    losses.add(
        new SalvageReport.LostRecords(name, end, log.isSealed() ? log.sealedBytes() - end : -1));
  }

  private Cursor open(Manifest.TableEntry table, int run) {
    SalvageCursor.Gaps report = (after, before) -> lost(table, run, after, before);
    try {
      opened.add(directory.openListed(directory.table(table.number()), false));
    } catch (VarveException e) {
      report.lost(null, null);
      return MergingCursor.of(List.of(), Direction.FORWARD);
    }
    return new SalvageCursor(opened.get(opened.size() - 1), report);
  }

  /** The newest version of {@code after} was read, so the loss starts just past that key. */
  private void lost(
      Manifest.TableEntry table, int run, byte @Nullable [] after, byte @Nullable [] before) {
    byte[] from = after != null ? Keys.successor(after) : table.span().smallest();
    byte[] last = before != null ? before : table.span().largest();
    if (Keys.compare(from, last) > 0) {
      return;
    }
    boolean mayBeStale =
        table.span().equals(ALL_KEYS)
            || manifest.runs().stream()
                .skip(run + 1)
                .flatMap(List::stream)
                .map(Manifest.TableEntry::span)
                .anyMatch(
                    older ->
                        Keys.compare(older.smallest(), last) <= 0
                            && Keys.compare(from, older.largest()) <= 0);
    losses.addGap(StoreDirectory.tableName(table.number()), new Span(from, last), mayBeStale);
  }

  @Override
  public void close() {
    opened.forEach(ReadableFile::close);
  }

  /** The tables of a run one after another, for a single forward pass. */
  private static final class ChainedCursor extends Cursor {
    private final Iterator<Manifest.TableEntry> tables;
    private final Function<Manifest.TableEntry, Cursor> opener;
    private @Nullable Cursor table;

    ChainedCursor(
        Iterator<Manifest.TableEntry> tables, Function<Manifest.TableEntry, Cursor> opener) {
      this.tables = tables;
      this.opener = opener;
    }

    @Override
    public boolean seek(byte[] bound) {
      while (tables.hasNext()) {
        table = opener.apply(tables.next());
        if (table.seek(bound)) {
          return setEntry(table);
        }
      }
      return false;
    }

    @Override
    public boolean next() {
      return requireNonNull(table).next() ? setEntry(table) : seek(Bytes.empty());
    }
  }
}
