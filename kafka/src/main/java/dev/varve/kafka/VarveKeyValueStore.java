package dev.varve.kafka;

import static java.util.Objects.requireNonNull;

import dev.varve.api.KeyRange;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.query.RangeQuery;
import org.apache.kafka.streams.query.ResultOrder;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.apache.kafka.streams.state.DslKeyValueParams;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.jspecify.annotations.Nullable;

/** A key-value store. Kafka's keys and values are the store's own. */
class VarveKeyValueStore extends VarveStateStore implements KeyValueStore<Bytes, byte[]> {
  VarveKeyValueStore(String name, DslStoreFormat format) {
    super(name, format);
  }

  private VarveKeyValueStore(VarveKeyValueStore store) {
    super(store);
  }

  @Override
  VarveKeyValueStore committedView() {
    return new VarveKeyValueStore(this);
  }

  @Override
  public ReadOnlyKeyValueStore<Bytes, byte[]> readOnly(IsolationLevel level) {
    return requireNonNull(level, "isolationLevel cannot be null") == IsolationLevel.READ_COMMITTED
        ? committedView()
        : this;
  }

  @Override
  OpenStateStore open(StateStoreContext context) {
    return OpenStateStore.open(context, name(), format.name(), false);
  }

  @Override
  void prepare(OpenStateStore open, StateStore root) {
    open.takeOver(
        BuiltInDslStoreSuppliers.ROCKS_DB.keyValueStore(new DslKeyValueParams(name(), format))::get,
        (builtIn, writer) -> {
          try (var all = builtIn.all()) {
            all.forEachRemaining(entry -> writer.accept(entry.key.get(), entry.value));
          }
        });
  }

  @Override
  void restore(OpenStateStore open, Collection<KeyValue<byte[], byte[]>> records) {
    open.writeCommitted(
        writer ->
            records.forEach(
                record ->
                    writer.accept(requireNonNull(record.key, "key cannot be null"), record.value)));
  }

  @Override
  public byte @Nullable [] get(Bytes key) {
    byte[] bytes = bytesOf(key);
    return call(open -> open.get(bytes, committedOnly));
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
    entries.forEach(entry -> put(entry.key, entry.value));
  }

  @Override
  public byte @Nullable [] delete(Bytes key) {
    byte[] old = get(key);
    put(key, null);
    return old;
  }

  @Override
  public KeyValueIterator<Bytes, byte[]> range(@Nullable Bytes from, @Nullable Bytes to) {
    return iterate(inclusiveRange(from, to), true);
  }

  @Override
  public KeyValueIterator<Bytes, byte[]> reverseRange(@Nullable Bytes from, @Nullable Bytes to) {
    return iterate(inclusiveRange(from, to), false);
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
    return iterate(KeyRange.prefix(bytes), true);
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

  private KeyValueIterator<Bytes, byte[]> iterate(KeyRange range, boolean forward) {
    OverlayCursor cursor = requireNonNull(call(open -> open.cursor(range, forward, committedOnly)));
    return new StoreIterator<>(
        this,
        new StoreIterator.Source<>() {
          private boolean started;

          @Override
          public @Nullable KeyValue<Bytes, byte[]> next() {
            boolean found = started ? cursor.next() : cursor.seek(null);
            started = true;
            return found ? KeyValue.pair(Bytes.wrap(cursor.key()), cursor.value()) : null;
          }

          @Override
          public void close() {
            cursor.close();
          }
        });
  }

  /** Uncommitted writes of a transactional store are not counted. */
  @Override
  public long approximateNumEntries() {
    return requireNonNull(call(open -> open.db.estimate(KeyRange.all()))).keys();
  }

  @Override
  @Nullable QueryResult<?> answer(Query<?> query) {
    if (query instanceof KeyQuery<?, ?> get) {
      return QueryResult.forResult(get((Bytes) get.getKey()));
    } else if (query instanceof RangeQuery<?, ?> range) {
      Bytes from = (Bytes) range.getLowerBound().orElse(null);
      Bytes to = (Bytes) range.getUpperBound().orElse(null);
      return QueryResult.forResult(
          range.resultOrder() == ResultOrder.DESCENDING ? reverseRange(from, to) : range(from, to));
    }
    return null;
  }
}
