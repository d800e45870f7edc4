package dev.varve.kafka;

import static java.util.Objects.requireNonNull;

import dev.varve.Varve;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.processor.BatchingStateRestoreCallback;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * The store as Kafka Streams sees it. One thread writes while any may read, and it may be opened
 * again after it is closed.
 */
class VarveKeyValueStore implements KeyValueStore<Bytes, byte[]> {
  private final String name;
  private final DslStoreFormat format;
  private volatile @Nullable OpenStateStore state;
  private volatile Position position = Position.emptyPosition();
  private volatile int partition;

  VarveKeyValueStore(String name, DslStoreFormat format) {
    this.name = name;
    this.format = format;
  }

  @Override
  public void init(StateStoreContext context, StateStore root) {
    close();
    OpenStateStore opened = OpenStateStore.open(context, name, format);
    position = opened.metadata.position();
    partition = context.taskId().partition();
    state = opened;
    try {
      context.register(
          root, (BatchingStateRestoreCallback) records -> run(open -> open.restore(records)));
    } catch (RuntimeException e) {
      close(); // Kafka Streams closes only the stores that it has registered.
      throw e;
    }
  }

  @Override
  public byte @Nullable [] get(Bytes key) {
    byte[] bytes = bytesOf(key);
    return call(open -> open.db.get(bytes));
  }

  @Override
  public void put(Bytes key, byte @Nullable [] value) {
    byte[] bytes = bytesOf(key);
    run(open -> open.put(bytes, value));
  }

  @Override
  public byte @Nullable [] putIfAbsent(Bytes key, byte @Nullable [] value) {
    byte[] old = get(key);
    if (old == null && value != null) {
      put(key, value);
    }
    return old;
  }

  @Override
  public void putAll(List<KeyValue<Bytes, byte[]>> entries) {
    run(open -> open.putAll(entries));
  }

  @Override
  public byte @Nullable [] delete(Bytes key) {
    byte[] old = get(key);
    put(key, null);
    return old;
  }

  @Override
  public KeyValueIterator<Bytes, byte[]> range(@Nullable Bytes from, @Nullable Bytes to) {
    return iterate(db -> db.scan(inclusiveRange(from, to)));
  }

  @Override
  public KeyValueIterator<Bytes, byte[]> reverseRange(@Nullable Bytes from, @Nullable Bytes to) {
    return iterate(db -> db.scanReverse(inclusiveRange(from, to)));
  }

  @Override
  public KeyValueIterator<Bytes, byte[]> all() {
    return range(null, null);
  }

  @Override
  public KeyValueIterator<Bytes, byte[]> reverseAll() {
    return reverseRange(null, null);
  }

  @Override
  public <S extends Serializer<P>, P> KeyValueIterator<Bytes, byte[]> prefixScan(
      P prefix, S serializer) {
    byte[] bytes =
        requireNonNull(serializer, "prefixKeySerializer cannot be null")
            .serialize(null, requireNonNull(prefix, "prefix cannot be null"));
    return iterate(db -> db.scan(KeyRange.prefix(bytes)));
  }

  /**
   * Kafka's ranges include both ends, are open where one is null, and are empty if the two are
   * swapped.
   */
  private static KeyRange inclusiveRange(@Nullable Bytes from, @Nullable Bytes to) {
    byte[] start = from == null ? new byte[0] : from.get();
    if (to == null) {
      return KeyRange.from(start);
    }
    boolean swapped = from != null && from.compareTo(to) > 0;
    return KeyRange.between(start, swapped ? start : Arrays.copyOf(to.get(), to.get().length + 1));
  }

  private KeyValueIterator<Bytes, byte[]> iterate(Function<Varve, Scan> scan) {
    return requireNonNull(call(open -> new ScanIterator(scan.apply(open.db), name)));
  }

  @Override
  public long approximateNumEntries() {
    return requireNonNull(call(open -> open.db.estimate(KeyRange.all()))).keys();
  }

  @Override
  public <R> QueryResult<R> query(Query<R> query, PositionBound bound, QueryConfig config) {
    // Kafka's wrapping stores cannot decode a result with headers. Its RocksDB store declines too.
    return format == DslStoreFormat.HEADERS
        ? QueryResult.forUnknownQueryType(query, this)
        : Queries.answer(query, bound, config, this, partition);
  }

  @Override
  public Position getPosition() {
    return position;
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
    return state != null;
  }

  @Override
  public synchronized void close() {
    OpenStateStore last = state;
    state = null;
    try {
      if (last != null) {
        last.close();
      }
    } catch (RuntimeException e) {
      throw StoreExceptions.forKafka(name, e);
    }
  }

  private static byte[] bytesOf(Bytes key) {
    return requireNonNull(key, "key cannot be null").get();
  }

  private void run(Consumer<OpenStateStore> work) {
    call(
        open -> {
          work.accept(open);
          return null;
        });
  }

  private <T> @Nullable T call(Function<OpenStateStore, @Nullable T> work) {
    OpenStateStore open = state;
    if (open == null) {
      throw new InvalidStateStoreException("Store " + name + " is currently closed");
    }
    try {
      return work.apply(open);
    } catch (RuntimeException e) {
      throw StoreExceptions.forKafka(name, e);
    }
  }
}
