package dev.varve.kafka;

import static java.util.Objects.requireNonNull;

import dev.varve.Varve;
import dev.varve.api.Durability;
import dev.varve.api.WriteBatch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.KeyValue;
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
  private static final Duration FLUSH_INTERVAL = Duration.ofSeconds(10);
  private static final int BATCH_BYTES = 256 << 10;

  final Varve db;
  final Ledger ledger;

  private final StateStoreContext context;
  private final ResourceLease lease;
  private final Position position;
  private final RocksDbRemains remains;
  private final CommitFlusher flusher;

  private TaskState(
      StateStoreContext context,
      ResourceLease lease,
      Varve db,
      Ledger ledger,
      RocksDbRemains remains) {
    this.context = context;
    this.lease = lease;
    this.db = db;
    this.ledger = ledger;
    this.remains = remains;
    this.position = ledger.position();
    this.flusher = new CommitFlusher(db, FLUSH_INTERVAL);
  }

  static TaskState open(StateStoreContext context, String name, DslStoreFormat format) {
    Map<String, Object> config = context.appConfigs();
    Path directory = context.stateDir().toPath().resolve("varve").resolve(name);
    ResourceLease lease = new ResourceLease(config);
    Varve db = null;
    try {
      db =
          Varve.builder()
              .durability(Durability.UNLOGGED)
              .sharing(lease.resources())
              .open(directory);
      RocksDbRemains remains = new RocksDbRemains(context.stateDir().toPath(), name);
      Optional<String> distrust = Ledger.reasonToDistrust(db, config, remains.areNewer());
      if (distrust.isPresent()) {
        System.getLogger("dev.varve")
            .log(
                System.Logger.Level.WARNING,
                "the state store in " + directory + " starts empty: " + distrust.get());
        Ledger.wipe(db);
      }
      Ledger ledger = new Ledger(db, format, config);
      remains.setAside();
      return new TaskState(context, lease, db, ledger, remains);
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
    if (!remains.isHandingOnOffsets()) {
      synchronized (position) {
        ledger.commit(offsets);
      }
      flusher.afterCommit();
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
