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
 * What a store knows about its data: the format, the changelog offsets, the position, and whether
 * any of it may be uncommitted. It is text in a keyspace beside the data.
 *
 * <p>A crash leaves a prefix of a store's writes, and all of this rests on that. Offsets are
 * written after the data that they cover, so they never come back without it. The mark of
 * uncommitted data is written before any such data, so that never comes back without the mark.
 *
 * <p>For one thread at a time.
 */
final class Ledger {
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
  static Optional<String> reasonToDistrust(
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

  Ledger(Varve db, DslStoreFormat format, Map<String, Object> config) {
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
    stored.forEach(this::recall);
    hasChangelog = !offsets.isEmpty();
  }

  private void recall(String key, String value) {
    String[] parts = key.split("/", -1);
    if (key.startsWith(OFFSET)) {
      offsets.put(new TopicPartition(parts[1], Integer.parseInt(parts[2])), Long.valueOf(value));
    } else if (key.startsWith(POSITION)) {
      position.withComponent(parts[1], Integer.parseInt(parts[2]), Long.parseLong(value));
    }
  }

  /**
   * Comes before each write of a processor. What is restored from the changelog is committed
   * already.
   */
  void beforeUncommittedWrite() {
    if (!marked) {
      entries.put(bytes(UNCOMMITTED), bytes(guarantee));
      marked = true;
    }
    writtenSinceCommit = true;
  }

  /** No offsets at all means to forget them all, and a null offset to forget that one. */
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

  /** For any thread. */
  @Nullable Long offset(TopicPartition partition) {
    return offsets.get(partition);
  }

  /** The live one, not a copy: Kafka Streams asks for it on every logged write. */
  Position position() {
    return position;
  }

  /** A topic's name has no slash. */
  private static byte[] key(String kind, String topic, int partition) {
    return bytes(kind + topic + "/" + partition);
  }

  private static byte[] bytes(String text) {
    return Codecs.STRING.encode(text);
  }
}
