package dev.varve.kafka;

import static java.util.Objects.requireNonNull;

import dev.varve.error.VarveException;
import java.util.Collection;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.processor.BatchingStateRestoreCallback;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.query.FailureReason;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.jspecify.annotations.Nullable;

/**
 * What every kind of store has in common: opening, committing, answering queries and closing. One
 * thread writes while any may read, and a store may be opened again after it is closed.
 *
 * <p>A view at the isolation level READ_COMMITTED is a second object of the store's class, which
 * shares its state.
 */
abstract class VarveStateStore implements StateStore {
  private final String name;
  private final VarveStateStore owner;

  // Only those of the owner are used.
  private volatile @Nullable OpenStateStore state;
  private volatile Position position = Position.emptyPosition();
  private volatile int partition;

  final DslStoreFormat format;
  final boolean committedOnly;

  VarveStateStore(String name, DslStoreFormat format) {
    this.name = name;
    this.format = format;
    this.owner = this;
    this.committedOnly = false;
  }

  /** The committed view of a store. */
  VarveStateStore(VarveStateStore store) {
    this.name = store.name;
    this.format = store.format;
    this.owner = store.owner;
    this.committedOnly = true;
  }

  abstract VarveStateStore committedView();

  abstract OpenStateStore open(StateStoreContext context);

  /** Runs once it is open, while the built-in store's files are still where they were. */
  abstract void prepare(OpenStateStore open, StateStore root);

  abstract void restore(OpenStateStore open, Collection<KeyValue<byte[], byte[]>> records);

  /** The result of a kind of query that it knows, or else null. */
  abstract @Nullable QueryResult<?> answer(Query<?> query);

  @Override
  public void init(StateStoreContext context, StateStore root) {
    close();
    OpenStateStore opened = open(context);
    position = opened.metadata.position();
    partition = context.taskId().partition();
    state = opened;
    try {
      run(open -> prepare(open, root));
      opened.migration.renameRocksDbState();
      context.register(
          root,
          (BatchingStateRestoreCallback)
              records ->
                  run(
                      open -> {
                        open.dropUncommitted();
                        restore(open, records);
                      }));
    } catch (RuntimeException e) {
      close(); // Kafka Streams closes only the stores that it has registered.
      throw e;
    }
  }

  /** Kafka's wrapping stores have already serialized the query's keys. */
  @Override
  public <R> QueryResult<R> query(Query<R> query, PositionBound bound, QueryConfig config) {
    long start = System.nanoTime();
    boolean committed =
        OpenStateStore.KAFKA_HAS_TRANSACTIONS
            && config.getIsolationLevel() == IsolationLevel.READ_COMMITTED;
    QueryResult<R> result;
    Position latest = owner.position;
    synchronized (latest) {
      OpenStateStore open = owner.state;
      Position reached = open == null ? latest : open.position(committed);
      result =
          hasReached(reached, bound.position())
              ? (committed ? committedView() : this).answerOrFail(query)
              : QueryResult.notUpToBound(reached, bound, owner.partition);
      result.setPosition(reached.copy());
    }
    if (config.isCollectExecutionInfo()) {
      result.addExecutionInfo(
          "Handled in " + getClass() + " in " + (System.nanoTime() - start) + "ns");
    }
    return result;
  }

  /** Only the bounds on this store's own partition count. */
  private boolean hasReached(Position reached, Position bound) {
    return bound.getTopics().stream()
        .allMatch(
            topic ->
                reached.getPartitionPositions(topic).getOrDefault(owner.partition, Long.MIN_VALUE)
                    >= bound
                        .getPartitionPositions(topic)
                        .getOrDefault(owner.partition, Long.MIN_VALUE));
  }

  @SuppressWarnings("unchecked") // Each kind of query fixes the type of its result.
  private <R> QueryResult<R> answerOrFail(Query<R> query) {
    try {
      // The wrapping stores of Kafka 4.3 cannot decode a result with headers. Its RocksDB stores
      // decline too.
      QueryResult<?> result =
          format == DslStoreFormat.HEADERS && !OpenStateStore.KAFKA_HAS_TRANSACTIONS
              ? null
              : answer(query);
      return result != null
          ? (QueryResult<R>) result
          : QueryResult.forUnknownQueryType(query, this);
    } catch (StreamsException e) {
      return QueryResult.forFailure(FailureReason.STORE_EXCEPTION, e.toString());
    }
  }

  @Override
  public Position getPosition() {
    return owner.position;
  }

  @Override
  public void commit(Map<TopicPartition, Long> changelogOffsets) {
    if (isOpen()) {
      run(open -> open.commit(changelogOffsets));
    }
  }

  @Override
  public @Nullable Long committedOffset(TopicPartition changelog) {
    return call(open -> open.metadata.offset(changelog));
  }

  @Override
  public long approximateNumUncommittedBytes() {
    OpenStateStore open = owner.state;
    return open == null ? 0 : open.uncommittedBytes();
  }

  @Override
  @SuppressWarnings("deprecation") // Deprecated because it is to become always true.
  public boolean managesOffsets() {
    return true;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public boolean persistent() {
    return true;
  }

  @Override
  public boolean isOpen() {
    return owner.state != null;
  }

  @Override
  public synchronized void close() {
    OpenStateStore last = state;
    state = null;
    if (last != null) {
      try (last) {
        Internals.withdrawOffset(last.context, name);
      } catch (RuntimeException e) {
        throw forKafka(e);
      }
    }
  }

  static byte[] bytesOf(Bytes key) {
    return requireNonNull(key, "key cannot be null").get();
  }

  final void run(Consumer<OpenStateStore> work) {
    call(
        open -> {
          work.accept(open);
          return null;
        });
  }

  final <T> @Nullable T call(Function<OpenStateStore, @Nullable T> work) {
    OpenStateStore open = owner.state;
    if (open == null) {
      throw new InvalidStateStoreException("Store " + name + " is currently closed");
    }
    try {
      return work.apply(open);
    } catch (RuntimeException e) {
      throw forKafka(e);
    }
  }

  /** Turns Varve's exceptions into those that Kafka Streams and its users expect of a store. */
  private RuntimeException forKafka(RuntimeException failure) {
    String message = "Store " + name + ": " + failure.getMessage();
    if (failure instanceof IllegalStateException) {
      // The store is closed, as after a rebalance. Callers retry a query on this exception.
      return new InvalidStateStoreException(message, failure);
    } else if (failure instanceof VarveException || failure instanceof IllegalArgumentException) {
      // Kafka's metered store uses this message as a format string, so % must be escaped.
      return new ProcessorStateException(message.replace("%", "%%"), failure);
    }
    return failure;
  }
}
