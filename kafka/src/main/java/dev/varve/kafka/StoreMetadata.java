package dev.varve.kafka;

import dev.varve.Varve;
import dev.varve.api.Codecs;
import dev.varve.api.KeyRange;
import dev.varve.api.Keyspace;
import dev.varve.api.WriteBatch;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.DslStoreFormat;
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
 * <p>Not thread-safe, except for {@link #offset}.
 */
final class StoreMetadata {
  private static final String KEYSPACE = "kafka-streams";

  private static final String FORMAT = "format";
  private static final String UNCOMMITTED = "uncommitted";
  private static final String OFFSET = "offset/";
  private static final String POSITION = "position/";

  private final Varve db;
  private final Keyspace entries;
  private final String guarantee;
  private final Map<TopicPartition, Long> offsets = new ConcurrentHashMap<>();
  private final Position position = Position.emptyPosition();
  private boolean marked;
  private boolean writtenSinceCommit;

  /** Kafka then deletes a task's stores if it closes them after a failure. */
  private final boolean isDeletedOnFailure;

  private boolean committed;
  private boolean hasChangelog;

  /** Why what the store holds must not be used, if so. */
  static Optional<String> reasonToWipe(
      Varve db, Map<String, Object> config, boolean anotherStoreHasRun) {
    Map<String, String> stored = asText(db);
    String markedUnder = stored.get(UNCOMMITTED);
    if (markedUnder != null
        && List.of(markedUnder, guaranteeOf(config)).contains(StreamsConfig.EXACTLY_ONCE_V2)) {
      return Optional.of("it may hold writes of a transaction that was aborted");
    }
    return anotherStoreHasRun && stored.keySet().stream().anyMatch(key -> key.startsWith(OFFSET))
        ? Optional.of("the built-in store has been used since")
        : Optional.empty();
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

  StoreMetadata(Varve db, DslStoreFormat format, Map<String, Object> config) {
    this.db = db;
    this.entries = db.keyspace(KEYSPACE);
    this.guarantee = guaranteeOf(config);
    this.isDeletedOnFailure =
        !Boolean.parseBoolean(String.valueOf(config.get("enable.transactional.statestores")));
    Map<String, String> stored = asText(db);
    marked = writtenSinceCommit = stored.containsKey(UNCOMMITTED);
    String found = stored.putIfAbsent(FORMAT, format.name());
    if (found != null && !found.equals(format.name())) {
      throw new IllegalArgumentException(
          "it holds %s values and is now opened for %s ones; delete that directory to have it restored from its changelog"
              .formatted(found, format));
    }
    stored.forEach(this::loadEntry);
    hasChangelog = !offsets.isEmpty();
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
    if (!marked) {
      entries.put(bytes(UNCOMMITTED), bytes(guarantee));
      marked = true;
    }
    writtenSinceCommit = true;
  }

  /**
   * Records the offsets and the position. An empty map deletes all offsets, and a null offset
   * deletes that one.
   */
  void commit(Map<TopicPartition, ? extends @Nullable Long> changed) {
    WriteBatch batch = new WriteBatch();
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
    db.write(batch);
    writtenSinceCommit = false;
    committed = true;
    hasChangelog |= !changed.isEmpty();
  }

  /**
   * Takes the mark away if every write was committed. A processor may also write as it closes,
   * after the last commit. That costs a store with a changelog a restore; one without must keep its
   * data.
   */
  void beforeClose() {
    if (marked && (!writtenSinceCommit || (committed && !hasChangelog && isDeletedOnFailure))) {
      entries.delete(bytes(UNCOMMITTED));
    }
  }

  /** The committed offset, or null. Any thread may call this. */
  @Nullable Long offset(TopicPartition partition) {
    return offsets.get(partition);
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
