package dev.varve.kafka;

import dev.varve.Varve;
import dev.varve.api.Durability;
import dev.varve.api.KeyRange;
import dev.varve.api.WriteBatch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.apache.kafka.streams.query.Position;
import org.jspecify.annotations.Nullable;

/**
 * A state store from {@code init} to {@code close}: the Varve store, its {@link StoreMetadata}, and
 * the reads and writes of both. The write-ahead log is off if a changelog topic does that job.
 *
 * <p>With Kafka's transactional stores, a processor's writes wait in an {@link Overlay}, and go in
 * with the offsets as one batch. So whatever a kill or a close leaves is the state of some commit.
 *
 * <p>Writes synchronize on the {@link Position} (the input offsets that the data reflects), as in
 * Kafka's own stores, so that a query sees a result and a position that match.
 */
final class OpenStateStore implements AutoCloseable {
  private static final String TRANSACTIONAL_CONFIG = "enable.transactional.statestores";

  /**
   * Kafka 4.3 does not know that setting, and under exactly-once would never commit the overlay.
   */
  static final boolean KAFKA_HAS_TRANSACTIONS =
      StreamsConfig.configDef().names().contains(TRANSACTIONAL_CONFIG);

  /**
   * Kafka commits early at 64 MiB by default. An overlay that grows past this is written out under
   * the marker.
   */
  private static final long MAX_OVERLAY_BYTES =
      Math.min(200 << 20, Runtime.getRuntime().maxMemory() / 6);

  private static final Duration FLUSH_INTERVAL = Duration.ofSeconds(10);
  private static final int BATCH_BYTES = 256 << 10;

  final Varve db;
  final StoreMetadata metadata;
  final RocksDbMigration migration;
  final StateStoreContext context;

  private final Changelog changelog;
  private final ResourceLease lease;
  private final Position position;
  private final CommitFlusher flusher;
  private final @Nullable StoreMetrics metrics;
  private volatile Position committedPosition;

  /**
   * The latest time of any window or session that was written since the opening. It is not stored,
   * because Kafka's processors also start again at -1. They then accept a late record, and must
   * find the window that it belongs to.
   */
  private volatile long streamTime = -1;

  /** The same of the entries that a commit or a restore has brought. */
  private volatile long committedStreamTime = -1;

  /**
   * Null unless the store is transactional. Each commit starts a new one, so a reader can go on
   * with the old.
   */
  private volatile @Nullable Overlay overlay;

  /**
   * Whether an overlay has been written out since the last commit, so that there is no committed
   * state to show.
   */
  private volatile boolean spilled;

  private OpenStateStore(
      StateStoreContext context,
      String name,
      ResourceLease lease,
      Varve db,
      StoreMetadata metadata,
      RocksDbMigration migration) {
    this.context = context;
    this.lease = lease;
    this.db = db;
    this.metadata = metadata;
    this.migration = migration;
    this.changelog = Changelog.of(context, name);
    this.position = metadata.position();
    this.committedPosition = position.copy();
    this.flusher = new CommitFlusher(db, FLUSH_INTERVAL);
    // A global store only ever gets committed records.
    boolean transactional =
        KAFKA_HAS_TRANSACTIONS
            && changelog != Changelog.GLOBAL
            && Boolean.parseBoolean(
                String.valueOf(context.appConfigs().get(TRANSACTIONAL_CONFIG)).strip());
    this.overlay = transactional ? new Overlay() : null;
    this.metrics =
        context.metrics() == null
            ? null
            : new StoreMetrics(context.metrics(), context.taskId(), name, db);
  }

  static OpenStateStore open(
      StateStoreContext context, String name, String format, boolean segmented) {
    Map<String, Object> config = context.appConfigs();
    Path directory = context.stateDir().toPath().resolve("varve").resolve(name);
    Changelog changelog = Changelog.of(context, name);
    ResourceLease lease = new ResourceLease(config);
    Varve db = null;
    try {
      db =
          Varve.builder()
              .durability(changelog == Changelog.NONE ? Durability.LOGGED : Durability.UNLOGGED)
              .sharing(lease.resources())
              .open(directory);
      RocksDbMigration migration =
          new RocksDbMigration(context.stateDir().toPath(), name, segmented);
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
      return new OpenStateStore(
          context, name, lease, db, new StoreMetadata(db, format, changelog, config), migration);
    } catch (RuntimeException e) {
      Varve opened = db;
      try (lease;
          opened) {
        throw new ProcessorStateException(
            "cannot open the state store in " + directory + ": " + e.getMessage(), e);
      }
    }
  }

  boolean isTransactional() {
    return overlay != null;
  }

  long uncommittedBytes() {
    Overlay pending = overlay;
    long bytes = pending == null ? 0 : pending.bytes();
    // In a small heap, this makes Kafka commit before the overlay has to be written out.
    return spilled || bytes > MAX_OVERLAY_BYTES / 2 ? Math.max(bytes, Integer.MAX_VALUE) : bytes;
  }

  Position position(boolean committedOnly) {
    return committedOnly && isTransactional() ? committedPosition : position;
  }

  long streamTime(boolean committedOnly) {
    return committedOnly && isTransactional() ? committedStreamTime : streamTime;
  }

  /** Only the writer may call this. Restored records count as committed. */
  void advanceStreamTime(long time, boolean committed) {
    if (time > streamTime) {
      streamTime = time;
    }
    if (committed && time > committedStreamTime) {
      committedStreamTime = time;
    }
  }

  byte @Nullable [] get(byte[] key, boolean committedOnly) {
    Overlay pending = committedOnly ? null : overlay;
    Overlay.Write written = pending == null ? null : pending.writes.get(key);
    if (written != null) {
      return written.value() == null ? null : written.value().clone();
    }
    byte[] stored = db.get(key);
    checkCanShow(committedOnly);
    return stored;
  }

  private void checkCanShow(boolean committedOnly) {
    if (committedOnly && spilled) {
      throw new InvalidStateStoreException(
          "the store has uncommitted writes that did not fit in memory; ask again after its next commit");
    }
  }

  /** No write or commit comes between the steps of the work. */
  <T> T atOneMoment(Supplier<T> work) {
    synchronized (position) {
      return work.get();
    }
  }

  OverlayCursor cursor(KeyRange range, boolean forward, boolean committedOnly) {
    synchronized (position) { // Or commits in between could put a stale overlay on newer data.
      checkCanShow(committedOnly);
      return new OverlayCursor(db, committedOnly ? null : overlay, range, forward);
    }
  }

  /** A processor's write. A null value deletes. */
  void put(byte[] key, byte @Nullable [] value) {
    synchronized (position) {
      Overlay pending = overlay;
      if (pending != null) {
        metadata.beforeBufferedWrite();
        pending.put(key, value);
        if (pending.bytes() > MAX_OVERLAY_BYTES) {
          writeOut(pending);
        }
      } else {
        metadata.beforeUncommittedWrite();
        if (value == null) {
          db.delete(key);
        } else {
          db.put(key, value);
        }
      }
      // A punctuation has no input record, or one with no topic.
      RecordMetadata input = context.recordMetadata().orElse(null);
      if (input != null && input.topic() != null) {
        position.withComponent(input.topic(), input.partition(), input.offset());
      }
    }
  }

  private void writeOut(Overlay pending) {
    metadata.beforeUncommittedWrite();
    spilled = true;
    writeCommitted(pending::forEach);
    overlay = new Overlay();
  }

  /**
   * Before a restore. What a processor wrote after its last commit must not hide, and later
   * replace, the changelog's records.
   */
  void dropUncommitted() {
    Overlay pending = overlay;
    if (pending != null && !pending.writes.isEmpty()) {
      overlay = new Overlay();
      streamTime = committedStreamTime;
    }
  }

  /** Takes a key and its value, or null to delete it. */
  interface Writer {
    void accept(byte[] key, byte @Nullable [] value);
  }

  /**
   * Writes straight to the store, in batches: for what a commit has covered already, such as a
   * changelog's records.
   */
  void writeCommitted(Consumer<Writer> writes) {
    synchronized (position) {
      WriteBatch batch = new WriteBatch();
      writes.accept(
          (key, value) -> {
            if ((value == null ? batch.delete(key) : batch.put(key, value)).bytes()
                >= BATCH_BYTES) {
              db.write(batch);
              batch.clear();
            }
          });
      db.write(batch);
    }
  }

  /**
   * Copies what the built-in store has left, if there is no changelog to restore it from. The copy
   * is durable before RocksDB's directory is renamed, so a crash in between only repeats it.
   */
  <S extends StateStore> void takeOver(Supplier<S> builtInStore, BiConsumer<S, Writer> copy) {
    if (changelog != Changelog.NONE || !migration.hasRocksDbState()) {
      return;
    }
    S builtIn = builtInStore.get();
    try {
      builtIn.init(Internals.forCopying(context), builtIn);
      metadata.beforeUncommittedWrite();
      writeCommitted(writer -> copy.accept(builtIn, writer));
      position.merge(builtIn.getPosition());
    } finally {
      builtIn.close();
    }
    commitNow(Map.of());
  }

  void commit(Map<TopicPartition, Long> offsets) {
    if (!migration.isMigratingCheckpoint()) {
      commitNow(offsets);
    }
  }

  private void commitNow(Map<TopicPartition, Long> offsets) {
    synchronized (position) {
      WriteBatch batch = new WriteBatch();
      Overlay pending = overlay;
      if (pending != null) {
        pending.forEach(
            (key, value) -> {
              if (value == null) {
                batch.delete(key);
              } else {
                batch.put(key, value);
              }
            });
      }
      metadata.commit(batch, offsets, pending != null);
      overlay = pending == null ? null : new Overlay();
      spilled = false;
      committedPosition = position.copy();
      committedStreamTime = streamTime;
    }
    if (changelog == Changelog.NONE) {
      db.sync();
    } else {
      flusher.afterCommit();
    }
  }

  /**
   * Drops the overlay, as Kafka's own stores do. Kafka does not say whether it closes a store after
   * an abort, so only a commit shows that writes are to be kept.
   */
  @Override
  public void close() {
    try (lease;
        db;
        metrics) {
      synchronized (position) {
        metadata.beforeClose();
      }
    }
  }
}
