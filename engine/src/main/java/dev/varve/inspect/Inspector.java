package dev.varve.inspect;

import dev.varve.api.FilterPolicy;
import dev.varve.api.Keyspace;
import dev.varve.api.Step;
import dev.varve.api.StoreAccess;
import dev.varve.api.StoreReader;
import dev.varve.api.TableInfo;
import dev.varve.api.Verdict;
import dev.varve.base.Bytes;
import dev.varve.batch.KeyspaceId;
import dev.varve.compaction.Compactor;
import dev.varve.read.Current;
import dev.varve.read.ReadPath;
import dev.varve.read.Reads;
import dev.varve.sstable.FilterProbe;
import dev.varve.sstable.StoredKeyHash;
import dev.varve.tree.Levels;
import dev.varve.tree.ManifestFile;
import dev.varve.tree.Run;
import dev.varve.tree.StoreDirectory;
import dev.varve.tree.View;
import dev.varve.tree.Views;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;

/**
 * Looks into an open store. What it shows is the engine's own state, and looking changes neither
 * the statistics nor what compaction does. For the one thread that uses the store.
 */
public final class Inspector {
  private final StoreDirectory directory;
  private final Views views;
  private final ReadPath quietReads;
  private final Compactor compactor;

  /** {@code quietReads} is a second read path, which nothing counts or listens to. */
  public Inspector(
      StoreDirectory directory, Views views, ReadPath quietReads, Compactor compactor) {
    this.directory = directory;
    this.views = views;
    this.quietReads = quietReads;
    this.compactor = compactor;
    views.onChange(quietReads::dropStaleViews);
  }

  /** Runs the listener after each freeze, flush and compaction, on the thread that did it. */
  public void onChange(Runnable listener) {
    views.onChange(listener);
  }

  /** The memtable that takes writes, with up to {@code limit} of its versions. */
  public MemtableContents active(int limit) {
    return MemtableContents.of(views.current().active(), limit);
  }

  /** The memtable that waits for its flush, if there is one. */
  public Optional<MemtableContents> frozen(int limit) {
    return Optional.ofNullable(views.current().frozen())
        .map(each -> MemtableContents.of(each, limit));
  }

  /** The logs that a recovery would replay now, oldest first. */
  public List<Path> logs() {
    return ManifestFile.read(directory).logs().stream()
        .map(log -> directory.log(log.number()))
        .toList();
  }

  /** In the order of {@code Varve.tables()}. */
  public List<PlacedTable> tables() {
    Levels levels = views.current().levels();
    Iterator<TableInfo> infos = levels.describeTables().iterator();
    List<PlacedTable> tables = new ArrayList<>();
    levels.tables().forEach(table -> tables.add(new PlacedTable(infos.next(), table.properties())));
    return tables;
  }

  /** The tables that compaction would take next. Only for a store whose tasks are run by hand. */
  public List<String> nextCompaction() {
    return compactor.preview().stream()
        .map(table -> StoreDirectory.tableName(table.number()))
        .toList();
  }

  /** What the Bloom filter of a step's table looked at. Empty if the step asked none. */
  public Optional<FilterProbe> probe(Step.InTable step, StoreAccess keyspace, byte[] key) {
    if (step.verdict() == Verdict.OUT_OF_RANGE
        || step.table().filterType() != FilterPolicy.Type.BLOOM) {
      return Optional.empty();
    }
    long number = StoreDirectory.numberOf(step.table().name()).orElseThrow();
    long hash = StoredKeyHash.of(idOf(keyspace).number(), key);
    View view = views.acquire();
    try {
      return view.levels().tables().stream()
          .filter(table -> table.number() == number)
          .findAny()
          .map(table -> table.table().probeFilter(hash));
    } finally {
      view.release();
    }
  }

  /**
   * How much of a table's data lies before the stored key, by its index. Empty if the table is
   * gone.
   */
  public OptionalDouble shareBefore(PlacedTable placed, byte[] storedKey) {
    View view = views.acquire();
    try {
      Levels levels = view.levels();
      if (placed.info().run() >= levels.runCount()) {
        return OptionalDouble.empty();
      }
      Run run = levels.run(placed.info().run());
      int found = run.search(storedKey, storedKey.length);
      return found >= 0 && run.table(found).properties().equals(placed.properties())
          ? OptionalDouble.of(
              (double) run.table(found).table().bytesBetween(Bytes.empty(), storedKey)
                  / placed.properties().dataBytes())
          : OptionalDouble.empty();
    } finally {
      view.release();
    }
  }

  /** Hands the work a reader of the keyspace whose reads leave no trace. */
  public <T> T quietly(StoreAccess keyspace, Function<StoreReader, T> work) {
    return work.apply(new Reads(quietReads, idOf(keyspace)));
  }

  /** The value and its deadline from one lookup, so that the key cannot expire between the two. */
  public Current current(StoreAccess keyspace, byte[] key) {
    return quietReads.current(idOf(keyspace), key);
  }

  /** What stands for the store's own keys, or for a keyspace, in reads and batches. */
  public static KeyspaceId idOf(StoreAccess keyspace) {
    return keyspace instanceof Keyspace ? KeyspaceId.of(keyspace) : KeyspaceId.DEFAULT;
  }
}
