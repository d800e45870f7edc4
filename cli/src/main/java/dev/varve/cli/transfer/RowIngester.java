package dev.varve.cli.transfer;

import dev.varve.Inspector;
import dev.varve.api.Codecs;
import dev.varve.api.Ingestion;
import dev.varve.api.KeyspaceLoader;
import dev.varve.base.Deadlines;
import dev.varve.base.Limits;
import dev.varve.base.Printable;
import dev.varve.cli.io.UserError;
import dev.varve.cli.store.Target;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Puts a file's rows into one {@link Ingestion}. So a file that is refused, or a load that is
 * killed, changes no key and no keyspace, and memory does not grow with the file.
 */
final class RowIngester implements RowSink, AutoCloseable {
  private static final int EARLY_BYTES = 1 << 20;
  private static final int BYTES_PER_ROW = 80;

  private final Target target;

  /**
   * The first rows wait here. Opening a store for writing creates or upgrades it, and most files
   * that are refused go wrong before that is needed.
   */
  private final List<Runnable> early = new ArrayList<>();

  private long earlyBytes;
  private final Map<String, KeyspaceLoader> keyspaces = new HashMap<>();
  private final List<String> remarks = new ArrayList<>();
  private final long startMillis = System.currentTimeMillis();
  private @Nullable Ingestion ingestion;

  private long rows;
  private long expired;

  RowIngester(Target target) {
    this.target = target;
  }

  private Ingestion ingestion() {
    if (ingestion == null) {
      ingestion = target.open(Target.Intent.CREATE).db().ingest();
      early.forEach(Runnable::run);
      early.clear();
    }
    return ingestion;
  }

  @Override
  public void row(Row row, long line) {
    Limits.check("key", row.key().length, Limits.KEY_BYTES);
    Limits.check("value", row.value().length, Limits.VALUE_BYTES);
    rows++;
    submit(row.keyspace(), row.key().length + row.value().length, () -> put(row));
  }

  private void submit(String keyspace, int bytes, Runnable step) {
    if (ingestion == null && !keyspace.isEmpty()) {
      Limits.checkKeyspaceName(Codecs.STRING.encode(keyspace));
    }
    earlyBytes += BYTES_PER_ROW + bytes;
    if (earlyBytes < EARLY_BYTES) {
      early.add(step);
    } else {
      ingestion();
      step.run();
    }
  }

  private void put(Row row) {
    KeyspaceLoader keyspace = loaderOf(row.keyspace());
    if (row.deadline() <= startMillis) {
      expired++;
    } else if (row.deadline() == Deadlines.NEVER) {
      keyspace.put(row.key(), row.value());
    } else {
      keyspace.put(row.key(), row.value(), Instant.ofEpochMilli(row.deadline()));
    }
  }

  @Override
  public void keyspace(String name) {
    submit(name, 0, () -> loaderOf(name));
  }

  private KeyspaceLoader loaderOf(String name) {
    return name.isEmpty() ? ingestion() : keyspaces.computeIfAbsent(name, ingestion()::keyspace);
  }

  @Override
  public void remark(String text) {
    remarks.add(text);
  }

  LoadReport commit() {
    Inspector.IngestionSummary summary = Inspector.summarize(ingestion());
    UserError.checkNotInterrupted();
    long keys = ingestion().commit();

    byte[] duplicate = summary.duplicateKey();
    return new LoadReport(
        rows,
        keys,
        rows - expired - keys,
        duplicate == null ? null : Printable.of(duplicate),
        summary.replaced(),
        expired,
        remarks);
  }

  @Override
  public void close() {
    if (ingestion != null) {
      ingestion.close();
    }
  }
}
