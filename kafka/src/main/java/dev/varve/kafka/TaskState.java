package dev.varve.kafka;

import static java.util.Objects.requireNonNull;

import dev.varve.Varve;
import dev.varve.api.Durability;
import dev.varve.api.WriteBatch;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.apache.kafka.streams.query.Position;
import org.jspecify.annotations.Nullable;

/**
 * One opening of a state store: its Varve store, its {@link Ledger}, and the writes to both. It
 * keeps no log, as the changelog is one.
 *
 * <p>Writes hold the lock of the position, as in Kafka's own stores, so that a query gets a result
 * and the position that belongs to it.
 */
final class TaskState implements AutoCloseable {
  /** Each flush makes a table, and commits may come ten times a second. */
  private static final long MIN_FLUSH_INTERVAL_NANOS = Duration.ofSeconds(10).toNanos();

  private static final int BATCH_BYTES = 256 << 10;

  final Varve db;
  final Ledger ledger;

  private final StateStoreContext context;
  private final ResourceLease lease;
  private final Position position;
  private final File olderCheckpoint;
  private boolean migrating;
  private long lastFlushNanos = System.nanoTime() - MIN_FLUSH_INTERVAL_NANOS;

  private TaskState(StateStoreContext context, ResourceLease lease, Varve db, Ledger ledger) {
    this.context = context;
    this.lease = lease;
    this.db = db;
    this.ledger = ledger;
    this.position = ledger.position();
    this.olderCheckpoint = new File(context.stateDir(), ".checkpoint");
    this.migrating = olderCheckpoint.exists();
  }

  static TaskState open(StateStoreContext context, String name, DslStoreFormat format) {
    Map<String, Object> config = context.appConfigs();
    String guarantee =
        String.valueOf(
            config.getOrDefault(
                StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.AT_LEAST_ONCE));
    Path directory = context.stateDir().toPath().resolve("varve").resolve(name);
    ResourceLease lease = new ResourceLease(config);
    Varve db = null;
    try {
      db =
          Varve.builder()
              .durability(Durability.UNLOGGED)
              .sharing(lease.resources())
              .open(directory);
      return new TaskState(context, lease, db, new Ledger(db, format, guarantee));
    } catch (RuntimeException e) {
      Varve opened = db;
      try (lease;
          opened) {
        throw new ProcessorStateException(
            "cannot open the state store in " + directory + ": " + e.getMessage(), e);
      }
    }
  }

  /** A null value deletes. */
  void put(byte[] key, byte @Nullable [] value) {
    synchronized (position) {
      ledger.beforeUncommittedWrite();
      if (value == null) {
        db.delete(key);
      } else {
        db.put(key, value);
      }
      advance();
    }
  }

  void putAll(List<KeyValue<Bytes, byte[]>> entries) {
    synchronized (position) {
      ledger.beforeUncommittedWrite();
      write(entries, Bytes::get);
      advance();
    }
  }

  void restore(Collection<KeyValue<byte[], byte[]>> records) {
    synchronized (position) {
      write(records, key -> key);
    }
  }

  private <K> void write(Collection<KeyValue<K, byte[]>> entries, Function<K, byte[]> keyBytes) {
    WriteBatch batch = new WriteBatch();
    for (KeyValue<K, byte[]> entry : entries) {
      byte[] key = keyBytes.apply(requireNonNull(entry.key, "key cannot be null"));
      if (entry.value == null) {
        batch.delete(key);
      } else {
        batch.put(key, entry.value);
      }
      if (batch.bytes() >= BATCH_BYTES) {
        db.write(batch);
        batch.clear();
      }
    }
    db.write(batch);
  }

  /** A punctuation has no input record, or one with no topic. */
  private void advance() {
    RecordMetadata input = context.recordMetadata().orElse(null);
    if (input != null && input.topic() != null) {
      position.withComponent(input.topic(), input.partition(), input.offset());
    }
  }

  void commit(Map<TopicPartition, Long> offsets) {
    // Kafka Streams hands on the offsets in the checkpoint file of an older version, and then
    // deletes
    // it. They describe RocksDB's data: taken for ours, they would skip the restore.
    migrating = migrating && olderCheckpoint.exists();
    if (migrating) {
      return;
    }
    synchronized (position) {
      ledger.commit(offsets);
    }
    if (System.nanoTime() - lastFlushNanos >= MIN_FLUSH_INTERVAL_NANOS) {
      lastFlushNanos = System.nanoTime();
      db.flush();
    }
  }

  @Override
  public void close() {
    try (lease;
        db) {
      synchronized (position) {
        ledger.beforeClose();
      }
    }
  }
}
