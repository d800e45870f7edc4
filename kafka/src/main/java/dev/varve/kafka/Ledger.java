package dev.varve.kafka;

import dev.varve.Varve;
import dev.varve.api.Codecs;
import dev.varve.api.KeyRange;
import dev.varve.api.Keyspace;
import dev.varve.api.WriteBatch;
import java.util.List;
import java.util.Map;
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
  static final String KEYSPACE = "kafka-streams";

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

  /** Empties the store if it may hold writes of a transaction that was aborted. */
  Ledger(Varve db, DslStoreFormat format, String guarantee) {
    this.db = db;
    this.entries = db.keyspace(KEYSPACE);
    this.guarantee = guarantee;
    Map<String, String> stored = entries.asMap(Codecs.STRING, Codecs.STRING);
    String markedUnder = stored.get(UNCOMMITTED);
    if (markedUnder != null
        && List.of(markedUnder, guarantee).contains(StreamsConfig.EXACTLY_ONCE_V2)) {
      System.getLogger("dev.varve")
          .log(
              System.Logger.Level.WARNING,
              "a state store was not closed cleanly under exactly-once; it starts empty, to be restored");
      db.write(new WriteBatch().deleteRange(KeyRange.all()).deleteRange(entries, KeyRange.all()));
    } else {
      marked = writtenSinceCommit = markedUnder != null;
    }
    String found = stored.putIfAbsent(FORMAT, format.name());
    if (found != null && !found.equals(format.name())) {
      throw new IllegalArgumentException(
          "it holds %s values and is now opened for %s ones; delete that directory to have it restored from its changelog"
              .formatted(found, format));
    }
    stored.forEach(this::recall);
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
  }

  /**
   * Takes the mark away if every write was committed. A commit alone does not: Kafka Streams also
   * commits the stores of a task that has failed, just before it deletes them.
   */
  void beforeClose() {
    if (marked && !writtenSinceCommit) {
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
