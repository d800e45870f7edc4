package dev.varve.cli.transfer;

import dev.varve.Varve;
import dev.varve.api.Durability;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.api.StoreAccess;
import dev.varve.api.WriteBatch;
import dev.varve.base.Deadlines;
import dev.varve.cli.io.ScratchDirectory;
import dev.varve.cli.store.BulkWriter;
import dev.varve.cli.store.OpenStore;
import dev.varve.cli.store.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Holds a file's rows in a temporary store until all have been read. So a file that is refused has
 * touched nothing, memory does not grow with the file, and a pipe can be loaded too.
 */
final class Staging implements RowSink, AutoCloseable {
  private final ScratchDirectory directory = new ScratchDirectory();
  private final OpenStore store =
      new OpenStore(Varve.builder().durability(Durability.UNLOGGED).open(directory.path()));
  private final List<String> remarks = new ArrayList<>();

  private final long startMillis = System.currentTimeMillis();
  private long rows;
  private long duplicates;
  private long firstDuplicateLine;
  private long expired;
  private boolean hasDeadlines;

  @Override
  public void row(Row row, long line) {
    rows++;
    StoreAccess keyspace = store.creating(row.keyspace());
    if (keyspace.get(row.key()) != null && duplicates++ == 0) {
      firstDuplicateLine = line;
    }
    expired += row.deadline() <= startMillis ? 1 : 0;
    hasDeadlines |= row.deadline() != Deadlines.NEVER;
    // A batch that was kept for reuse would hold this row while the next one is parsed.
    WriteBatch batch = new WriteBatch();
    BulkWriter.add(batch, keyspace, row.key(), row.value(), row.deadline());
    store.db().write(batch);
  }

  @Override
  public void keyspace(String name) {
    store.creating(name);
  }

  @Override
  public void remark(String text) {
    remarks.add(text);
  }

  /** About how many {@link #copyTo} will write. */
  long keys() {
    return rows - duplicates - expired;
  }

  /** Writes the rows in order of key, and counts them in {@code done}. */
  LoadReport copyTo(Target target, AtomicLong done) {
    // Frees the memtables here before the target's start to fill.
    store.db().flush();
    BulkWriter writer = new BulkWriter(target);
    AtomicLong replaced = new AtomicLong();
    for (String name : store.allKeyspaces()) {
      OpenStore into = target.open(Target.Intent.CREATE);
      StoreAccess keyspace = into.creating(name);
      forEachRow(
          name,
          row -> {
            replaced.addAndGet(into.inspector().find(keyspace, row.key()).value() != null ? 1 : 0);
            writer.put(keyspace, row.key(), row.value(), row.deadline());
            done.incrementAndGet();
          });
    }
    writer.finish();
    return new LoadReport(
        rows, done.get(), duplicates, firstDuplicateLine, replaced.get(), expired, remarks);
  }

  /**
   * A deadline takes a second lookup, which copies the value again, so that is done only if needed.
   */
  private void forEachRow(String keyspace, Consumer<Row> consumer) {
    if (hasDeadlines) {
      Row.forEach(store, keyspace, consumer);
      return;
    }
    try (Scan scan = store.existing(keyspace).scan(KeyRange.all())) {
      scan.forEach(
          entry -> consumer.accept(new Row(keyspace, entry.key(), entry.value(), Deadlines.NEVER)));
    }
  }

  @Override
  public void close() {
    try (directory) {
      store.db().close();
    }
  }
}
