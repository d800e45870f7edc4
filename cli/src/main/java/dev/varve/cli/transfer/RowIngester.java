package dev.varve.cli.transfer;

import dev.varve.Inspector;
import dev.varve.api.Codecs;
import dev.varve.api.Ingestion;
import dev.varve.api.KeyspaceLoader;
import dev.varve.base.Deadlines;
import dev.varve.base.Limits;
import dev.varve.cli.io.DataType;
import dev.varve.cli.io.UserError;
import dev.varve.cli.store.Target;
import dev.varve.util.Printable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * Puts a file's rows into one {@link Ingestion}. So a file that is refused, or a load that is
 * killed, changes no key and no keyspace, and memory does not grow with the file.
 *
 * <p>Sorting takes about as long as parsing, so it has a thread of its own, which gets the rows a
 * MiB at a time. That thread opens the store, so a file that is refused early has not even upgraded
 * it.
 *
 * <p>If a load fails after that, a store that it created remains, empty. A kill leaves files that
 * the next writer deletes.
 */
final class RowIngester implements RowSink, AutoCloseable {
  private static final int CHUNK_BYTES = 1 << 20;
  private static final int BYTES_PER_ROW = 100;

  private final Target target;
  private final List<String> remarks = new ArrayList<>();
  private final long startMillis = System.currentTimeMillis();
  private final Set<String> names = new HashSet<>();
  private List<Runnable> chunk = new ArrayList<>();
  private long chunkBytes;
  private long rows;
  private long expired;

  private final ExecutorService sorter = Executors.newSingleThreadExecutor();
  private CompletableFuture<Void> lastChunk = CompletableFuture.completedFuture(null);

  // These belong to the sorter while it has a chunk.
  private final Map<String, KeyspaceLoader> keyspaces = new HashMap<>();
  private @Nullable Ingestion ingestion;

  RowIngester(Target target) {
    this.target = target;
  }

  /** The limits are checked here, where the error can still get its line. */
  @Override
  public void row(Row row, long line) {
    Limits.checkKey(row.key());
    Limits.check("value", row.value().length, Limits.INGESTED_VALUE_BYTES);
    keyspace(row.keyspace());
    rows++;
    if (row.deadline() <= startMillis) {
      expired++;
    } else {
      submit(row.key().length + row.value().length, () -> put(row));
    }
  }

  @Override
  public void keyspace(String name) {
    if (!name.isEmpty() && !names.contains(name)) {
      Limits.checkName("keyspace", Codecs.STRING.encode(name));
      names.add(name);
      submit(0, () -> keyspaces.put(name, ingestion().keyspace(name)));
    }
  }

  private void submit(int bytes, Runnable step) {
    chunk.add(step);
    chunkBytes += BYTES_PER_ROW + bytes;
    if (chunkBytes >= CHUNK_BYTES) {
      handOver();
    }
  }

  private void handOver() {
    awaitSorter();
    List<Runnable> steps = chunk;
    chunk = new ArrayList<>();
    chunkBytes = 0;
    lastChunk =
        CompletableFuture.runAsync(
            () -> {
              steps.forEach(Runnable::run);
              steps.clear();
            },
            sorter);
  }

  private void awaitSorter() {
    try {
      lastChunk.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  private Ingestion ingestion() {
    if (ingestion == null) {
      ingestion = target.open(Target.Intent.CREATE).db().ingest();
    }
    return ingestion;
  }

  private void put(Row row) {
    KeyspaceLoader keyspace = keyspaces.getOrDefault(row.keyspace(), ingestion());
    if (row.deadline() == Deadlines.NEVER) {
      keyspace.put(row.key(), row.value());
    } else {
      keyspace.put(row.key(), row.value(), Instant.ofEpochMilli(row.deadline()));
    }
  }

  @Override
  public void remark(String text) {
    remarks.add(text);
  }

  long count() {
    return rows;
  }

  LoadReport commit(long skipped, DataType keyType) {
    handOver();
    awaitSorter();
    Inspector.IngestionSummary summary = Inspector.summarize(ingestion());
    UserError.checkNotInterrupted();
    long keys = ingestion().commit();
    byte[] duplicate = summary.duplicateKey();
    return new LoadReport(
        rows,
        keys,
        rows - expired - keys,
        duplicate == null ? null : keyType.tryFormat(duplicate).orElse(Printable.of(duplicate)),
        summary.replaced(),
        expired,
        skipped,
        remarks);
  }

  @Override
  public void close() {
    lastChunk.exceptionally(reportedOrSecondary -> null).join();
    sorter.shutdown();
    if (ingestion != null) {
      ingestion.close();
    }
  }
}
