package dev.varve.kafka;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.query.FailureReason;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.query.RangeQuery;
import org.apache.kafka.streams.query.ResultOrder;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * Answers {@code KafkaStreams.query}. Kafka's wrapping stores have already serialized the query's
 * keys.
 */
final class Queries {
  private Queries() {}

  static <R> QueryResult<R> answer(
      Query<R> query,
      PositionBound bound,
      QueryConfig config,
      KeyValueStore<Bytes, byte[]> store,
      int partition) {
    long start = System.nanoTime();
    Position position = store.getPosition();
    QueryResult<R> result;
    synchronized (position) {
      result =
          hasReached(position, bound.position(), partition)
              ? run(query, store)
              : QueryResult.notUpToBound(position, bound, partition);
      result.setPosition(position.copy());
    }
    if (config.isCollectExecutionInfo()) {
      result.addExecutionInfo(
          "Handled in " + store.getClass() + " in " + (System.nanoTime() - start) + "ns");
    }
    return result;
  }

  /** Only the bounds on this store's own partition count. */
  private static boolean hasReached(Position position, Position bound, int partition) {
    return bound.getTopics().stream()
        .allMatch(
            topic ->
                position.getPartitionPositions(topic).getOrDefault(partition, Long.MIN_VALUE)
                    >= bound.getPartitionPositions(topic).getOrDefault(partition, Long.MIN_VALUE));
  }

  @SuppressWarnings("unchecked") // Each kind of query fixes the type of its result.
  private static <R> QueryResult<R> run(Query<R> query, KeyValueStore<Bytes, byte[]> store) {
    try {
      if (query instanceof KeyQuery<?, ?> get) {
        return (QueryResult<R>) QueryResult.forResult(store.get((Bytes) get.getKey()));
      } else if (query instanceof RangeQuery<?, ?> range) {
        Bytes from = (Bytes) range.getLowerBound().orElse(null);
        Bytes to = (Bytes) range.getUpperBound().orElse(null);
        return (QueryResult<R>)
            QueryResult.forResult(
                range.resultOrder() == ResultOrder.DESCENDING
                    ? store.reverseRange(from, to)
                    : store.range(from, to));
      }
      return QueryResult.forUnknownQueryType(query, store);
    } catch (StreamsException e) {
      return QueryResult.forFailure(FailureReason.STORE_EXCEPTION, e.toString());
    }
  }
}
