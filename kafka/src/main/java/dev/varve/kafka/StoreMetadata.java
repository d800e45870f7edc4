package dev.varve.kafka;

import dev.varve.Varve;
import dev.varve.api.Codecs;
import dev.varve.api.KeyRange;
import dev.varve.api.Keyspace;
import dev.varve.api.Scan;
import dev.varve.api.WriteBatch;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.query.Position;
import org.jspecify.annotations.Nullable;

/**
 * A state store's metadata: its value format, changelog offsets, position, and a marker that says
 * it may hold uncommitted writes. All are text entries in a keyspace beside the data.
 *
 * <p>After a crash, Varve recovers a prefix of the writes in their original order. Two invariants
 * follow from the order in which this class writes:
 *
 * <ul>
 *   <li>An offset is written after the data that it covers, so it is never ahead of that data.
 *   <li>The marker is written before a processor's first write, so uncommitted data is never
 *       recovered without the marker.
 * </ul>
 *
 * <p>A transactional store keeps its writes in an {@link Overlay} until the commit, and needs no
 * marker. Any other cannot roll back single writes. To be rid of an aborted transaction, it wipes
 * the store and Kafka restores it. So a store without a changelog is never wiped, and gets no
 * marker.
 *
 * <p>Not thread-safe, except for {@link #offset}.
 */
final class StoreMetadata {
  private static final String KEYSPACE = "kafka-streams";

  private static final String FORMAT = "format";
  private static final String UNCOMMITTED = "uncommitted";
  private static final String OFFSET = "offset/";
  private static final String POSITION = "position/";
  private static final String LAYOUT = "layout";

  /** What Kafka itself commits for a store that is to be restored from the start of its topic. */
  private static final long OFFSET_UNKNOWN = -4;

  private final Varve db;
  private final Changelog changelog;
  private final Keyspace entries;
  private final String guarantee;
  private final Map<TopicPartition, Long> offsets = new ConcurrentHashMap<>();
  private final Position position = Position.emptyPosition();

  private boolean marked;
  private boolean writtenSinceCommit;

  private volatile boolean awaitsFullRestore;

  /** Why the store must be wiped and restored. Always empty if nothing could restore it. */
  static Optional<String> reasonToWipe(
      Varve db, Changelog changelog, Map<String, Object> config, boolean rocksDbHasRun) {
    Map<String, String> stored = asText(db);
    if (!canBeRestored(changelog, stored)) {
      return Optional.empty();
    }
    String markedUnder = stored.get(UNCOMMITTED);
    if (markedUnder != null
        && List.of(markedUnder, guaranteeOf(config)).contains(StreamsConfig.EXACTLY_ONCE_V2)) {
      return Optional.of("it may hold writes of a transaction that was aborted");
    }
    return rocksDbHasRun && hasOffsets(stored)
        ? Optional.of("the built-in store has been used since")
        : Optional.empty();
  }

  private static boolean canBeRestored(Changelog changelog, Map<String, String> stored) {
    return switch (changelog) {
      case TASK, GLOBAL -> true;
      case NONE -> false;
      case UNKNOWN -> hasOffsets(stored);
    };
  }

  private static boolean hasOffsets(Map<String, String> stored) {
    return stored.keySet().stream().anyMatch(key -> key.startsWith(OFFSET));
  }

  static void wipe(Varve db) {
    db.write(
        new WriteBatch()
            .deleteRange(KeyRange.all())
            .deleteRange(db.keyspace(KEYSPACE), KeyRange.all()));
    db.flush();
  }

  private static Map<String, String> asText(Varve db) {
    return db.keyspace(KEYSPACE).asMap(Codecs.STRING, Codecs.STRING);
  }

  private static String guaranteeOf(Map<String, Object> config) {
    return String.valueOf(
        config.getOrDefault(
            StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.AT_LEAST_ONCE));
  }

  StoreMetadata(Varve db, String format, Changelog changelog, Map<String, Object> config) {
    this.db = db;
    this.changelog = changelog;
    this.entries = db.keyspace(KEYSPACE);
    this.guarantee = guaranteeOf(config);
    Map<String, String> stored = asText(db);
    String found = stored.putIfAbsent(FORMAT, format);
    if (found != null && !found.equals(format)) {
      throw new IllegalArgumentException(
          "it holds %s values and is now opened for %s ones; %s"
              .formatted(
                  found,
                  format,
                  canBeRestored(changelog, stored)
                      ? "delete that directory to have it restored from its changelog"
                      : "it has no changelog to restore it from, so go back to the old format, or give the new store another name"));
    }
    if (changelog == Changelog.NONE) {
      // These date from when logging was on. If it is turned on again, they must not cause a wipe.
      stored.keySet().removeIf(key -> key.equals(UNCOMMITTED) || key.startsWith(OFFSET));
    }
    marked = writtenSinceCommit = stored.containsKey(UNCOMMITTED);
    stored.forEach(this::loadEntry);
    awaitsFullRestore = changelog == Changelog.TASK && offsets.isEmpty() && isEmpty(db);
  }

  private static boolean isEmpty(Varve db) {
    try (Scan scan = db.scan(KeyRange.all())) {
      return !scan.iterator().hasNext();
    }
  }

  private void loadEntry(String key, String value) {
    String[] parts = key.split("/", -1);
    if (key.startsWith(OFFSET)) {
      offsets.put(new TopicPartition(parts[1], Integer.parseInt(parts[2])), Long.valueOf(value));
    } else if (key.startsWith(POSITION)) {
      position.withComponent(parts[1], Integer.parseInt(parts[2]), Long.parseLong(value));
    }
  }

  /** Call before each write by a processor. Restored records need no marker: they are committed. */
  void beforeUncommittedWrite() {
    if (!marked && changelog != Changelog.NONE) {
      entries.put(bytes(UNCOMMITTED), bytes(guarantee));
      marked = true;
    }
    writtenSinceCommit = true;
  }

  void beforeBufferedWrite() {
    writtenSinceCommit = true;
  }

  /** How the keys of a window or session store are arranged. Null for a new store. */
  @Nullable String layout() {
    return asText(db).get(LAYOUT);
  }

  void setLayout(String layout) {
    entries.put(bytes(LAYOUT), bytes(layout));
  }

  /**
   * Writes the batch together with the offsets and the position. An empty map deletes all offsets,
   * and a null offset deletes that one.
   *
   * @param unmark whether later writes will be buffered, so that the marker can go
   */
  void commit(
      WriteBatch batch, Map<TopicPartition, ? extends @Nullable Long> changed, boolean unmark) {
    for (TopicPartition partition :
        changed.isEmpty() ? Set.copyOf(offsets.keySet()) : changed.keySet()) {
      Long offset = changed.get(partition);
      if (offset == null && offsets.remove(partition) != null) {
        batch.delete(entries, key(OFFSET, partition.topic(), partition.partition()));
      } else if (offset != null && !offset.equals(offsets.put(partition, offset))) {
        batch.put(
            entries,
            key(OFFSET, partition.topic(), partition.partition()),
            bytes(offset.toString()));
      }
    }
    if (writtenSinceCommit) {
      for (String topic : position.getTopics()) {
        position
            .getPartitionPositions(topic)
            .forEach(
                (partition, offset) ->
                    batch.put(entries, key(POSITION, topic, partition), bytes(offset.toString())));
      }
    }
    if (marked && unmark) {
      batch.delete(entries, bytes(UNCOMMITTED));
    }
    db.write(batch);
    marked &= !unmark;
    writtenSinceCommit = false;
    awaitsFullRestore = false;
  }

  /**
   * Removes the marker if every write was committed. A write in a processor's {@code close()} comes
   * after the last commit, so the marker then stays.
   */
  void beforeClose() {
    if (marked && !writtenSinceCommit) {
      entries.delete(bytes(UNCOMMITTED));
    }
  }

  /**
   * The committed offset, or null. Any thread may call this.
   *
   * <p>An empty store answers {@link #OFFSET_UNKNOWN}. Under exactly-once, Kafka takes null as a
   * sign of corruption and deletes the task's whole directory, with any stores that have no
   * changelog.
   */
  @Nullable Long offset(TopicPartition partition) {
    return awaitsFullRestore ? Long.valueOf(OFFSET_UNKNOWN) : offsets.get(partition);
  }

  /**
   * Returns the mutable position and not a copy, because Kafka asks for it on every logged write.
   */
  Position position() {
    return position;
  }

  /** The slash is a safe separator, because a topic's name cannot contain one. */
  private static byte[] key(String kind, String topic, int partition) {
    return bytes(kind + topic + "/" + partition);
  }

  private static byte[] bytes(String text) {
    return Codecs.STRING.encode(text);
  }
}
