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
 * A state store from {@code init} to {@code close}: the Varve store, its {@link StoreMetadata}, and
 * the writes to both. The write-ahead log is off, because the changelog topic does that job.
 *
 * <p>Writes synchronize on the {@link Position} (the input offsets that the data reflects), as in
 * Kafka's own stores, so that a query sees a result and a position that match.
 */
final class OpenStateStore implements AutoCloseable {
  private static final Duration FLUSH_INTERVAL = Duration.ofSeconds(10);
  private static final int BATCH_BYTES = 256 << 10;

  final Varve db;
  final StoreMetadata metadata;

  private final StateStoreContext context;
  private final ResourceLease lease;
  private final Position position;
  private final RocksDbMigration migration;
  private final CommitFlusher flusher;

  private OpenStateStore(
      StateStoreContext context,
      ResourceLease lease,
      Varve db,
      StoreMetadata metadata,
      RocksDbMigration migration) {
    this.context = context;
    this.lease = lease;
    this.db = db;
    this.metadata = metadata;
    this.migration = migration;
    this.position = metadata.position();
    this.flusher = new CommitFlusher(db, FLUSH_INTERVAL);
  }

  static OpenStateStore open(StateStoreContext context, String name, DslStoreFormat format) {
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
      RocksDbMigration migration = new RocksDbMigration(context.stateDir().toPath(), name);
      Changelog changelog = Changelog.of(context, name);
      Optional<String> reason =
          StoreMetadata.reasonToWipe(db, changelog, config, migration.hasRocksDbState());
      if (reason.isPresent()) {
        System.getLogger("dev.varve")
            .log(
                System.Logger.Level.WARNING,
                "the state store in "
                    + directory
                    + " will be restored from its changelog: "
                    + reason.get());
        StoreMetadata.wipe(db);
      }
      StoreMetadata metadata = new StoreMetadata(db, format, changelog, config);
      migration.renameRocksDbState();
      return new OpenStateStore(context, lease, db, metadata, migration);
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
      metadata.beforeUncommittedWrite();
      if (value == null) {
        db.delete(key);
      } else {
        db.put(key, value);
      }
      updatePosition();
    }
  }

  void putAll(List<KeyValue<Bytes, byte[]>> entries) {
    synchronized (position) {
      metadata.beforeUncommittedWrite();
      write(entries, Bytes::get);
      updatePosition();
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
  private void updatePosition() {
    RecordMetadata input = context.recordMetadata().orElse(null);
    if (input != null && input.topic() != null) {
      position.withComponent(input.topic(), input.partition(), input.offset());
    }
  }

  void commit(Map<TopicPartition, Long> offsets) {
    if (!migration.isMigratingCheckpoint()) {
      synchronized (position) {
        metadata.commit(offsets);
      }
      flusher.afterCommit();
    }
  }

  @Override
  public void close() {
    try (lease;
        db) {
      synchronized (position) {
        metadata.beforeClose();
      }
    }
  }
}
