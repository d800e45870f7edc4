package dev.varve.flink;

import dev.varve.api.Codecs;
import dev.varve.api.Snapshot;
import dev.varve.api.StoreReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.RunnableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.AggregatingStateDescriptor;
import org.apache.flink.api.common.state.ReducingStateDescriptor;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.ListSerializer;
import org.apache.flink.api.common.typeutils.base.MapSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.InternalKeyContextImpl;
import org.apache.flink.runtime.state.KeyExtractorFunction;
import org.apache.flink.runtime.state.KeyGroupedInternalPriorityQueue;
import org.apache.flink.runtime.state.Keyed;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.PriorityComparable;
import org.apache.flink.runtime.state.PriorityComparator;
import org.apache.flink.runtime.state.RegisteredKeyValueStateBackendMetaInfo;
import org.apache.flink.runtime.state.RegisteredPriorityQueueStateBackendMetaInfo;
import org.apache.flink.runtime.state.SavepointResources;
import org.apache.flink.runtime.state.SerializedCompositeKeyBuilder;
import org.apache.flink.runtime.state.SnapshotExecutionType;
import org.apache.flink.runtime.state.SnapshotResult;
import org.apache.flink.runtime.state.SnapshotStrategyRunner;
import org.apache.flink.runtime.state.StateBackend.KeyedStateBackendParameters;
import org.apache.flink.runtime.state.StateSnapshotTransformer.StateSnapshotTransformFactory;
import org.apache.flink.runtime.state.heap.HeapPriorityQueueElement;
import org.apache.flink.runtime.state.heap.KeyGroupPartitionedPriorityQueue;
import org.apache.flink.runtime.state.metrics.LatencyTrackingStateConfig;
import org.apache.flink.runtime.state.metrics.SizeTrackingStateConfig;
import org.apache.flink.util.FlinkRuntimeException;
import org.apache.flink.util.StateMigrationException;
import org.jspecify.annotations.Nullable;

/** What an operator's subtask calls for its keyed state and timers, always on the task's thread. */
final class VarveKeyedStateBackend<K> extends AbstractKeyedStateBackend<K> {
  private final StateStore store;
  private final Checkpoints checkpoints;
  private final TtlCleaner cleaner;
  private final Map<String, List<KeyGroupQueue<?>>> queues = new HashMap<>();

  /** Holds the current key's bytes, which all states share. */
  private final SerializedCompositeKeyBuilder<K> currentKey;

  VarveKeyedStateBackend(
      KeyedStateBackendParameters<K> parameters,
      TypeSerializer<K> keySerializer,
      LatencyTrackingStateConfig latencies,
      SizeTrackingStateConfig sizes,
      StateStore store,
      Checkpoints checkpoints) {
    super(
        parameters.getKvStateRegistry(),
        keySerializer,
        parameters.getEnv().getUserCodeClassLoader().asClassLoader(),
        parameters.getEnv().getExecutionConfig(),
        parameters.getTtlTimeProvider(),
        latencies,
        sizes,
        new CloseableRegistry(), // The one among the parameters is closed after the restore.
        new InternalKeyContextImpl<>(
            parameters.getKeyGroupRange(), parameters.getNumberOfKeyGroups()));
    this.store = store;
    this.checkpoints = checkpoints;
    this.cleaner = new TtlCleaner(ttlTimeProvider, parameters.getEnv()::failExternally);
    this.currentKey =
        new SerializedCompositeKeyBuilder<>(keySerializer, store.keyGroups.prefixBytes(), 32);
  }

  @Override
  public void setCurrentKey(K key) {
    super.setCurrentKey(key);
    currentKey.setKeyAndKeyGroup(key, getCurrentKeyGroupIndex());
  }

  @Override
  public void setCurrentKeyAndKeyGroup(K key, int keyGroup) {
    super.setCurrentKeyAndKeyGroup(key, keyGroup);
    currentKey.setKeyAndKeyGroup(key, keyGroup);
  }

  @Override
  @SuppressWarnings("TypeParameterUnusedInFormals") // The signature is Flink's.
  public <N, V, E, S extends State, I extends S> I createOrUpdateInternalState(
      TypeSerializer<N> namespaces,
      StateDescriptor<S, V> descriptor,
      StateSnapshotTransformFactory<E> transformers)
      throws Exception {
    return createOrUpdateInternalState(namespaces, descriptor, transformers, false);
  }

  /**
   * With {@code provisional}, Flink replays a changelog, and the job will register the state again.
   */
  @Override
  @SuppressWarnings({
    "unchecked",
    "TypeParameterUnusedInFormals"
  }) // The descriptor's kind decides the type.
  public <N, V, E, S extends State, I extends S> I createOrUpdateInternalState(
      TypeSerializer<N> namespaces,
      StateDescriptor<S, V> descriptor,
      StateSnapshotTransformFactory<E> transformers,
      boolean provisional)
      throws Exception {
    StateDescriptor.Type type = descriptor.getType();
    StoredState restored = store.find(descriptor.getName());
    RegisteredKeyValueStateBackendMetaInfo<N, V> info =
        restored == null
            ? new RegisteredKeyValueStateBackendMetaInfo<>(
                type, descriptor.getName(), namespaces, descriptor.getSerializer())
            : SerializerUpgrade.ofState(restored, namespaces, descriptor, ttlTimeProvider);
    StoredState state = store.addIfAbsent(info);
    TypeSerializer<V> values = info.getStateSerializer();
    state.metaInfo = provisional ? info.withSerializerUpgradesAllowed() : info;
    state.savepointFilters = () -> ValueFilter.of(type, values, transformers);
    if (!provisional) {
      cleaner.watch(state, descriptor, values);
    }
    StateKeys<K, N> keys =
        new StateKeys<>(store.keyGroups, keySerializer, info.getNamespaceSerializer(), currentKey);
    return (I)
        switch (type) {
          case VALUE -> new VarveValueState<>(state, keys, values, descriptor::getDefaultValue);
          case LIST -> new VarveListState<>(state, keys, (ListSerializer<?>) values);
          case MAP ->
              new VarveMapState<>(
                  state,
                  keys,
                  (MapSerializer<?, ?>) values,
                  new MapPrefixes(rule -> store.db().filterPrefixes(state.keyspace, rule)));
          case REDUCING ->
              new VarveReducingState<>(
                  state,
                  keys,
                  values,
                  ((ReducingStateDescriptor<V>) descriptor).getReduceFunction());
          case AGGREGATING ->
              new VarveAggregatingState<>(
                  state,
                  keys,
                  values,
                  ((AggregatingStateDescriptor<?, V, ?>) descriptor).getAggregateFunction());
          default -> throw new FlinkRuntimeException("Varve has no state of the kind " + type);
        };
  }

  @Override
  public <T extends HeapPriorityQueueElement & PriorityComparable<? super T> & Keyed<?>>
      KeyGroupedInternalPriorityQueue<T> create(String name, TypeSerializer<T> serializer) {
    flushTimers();
    StoredState restored = store.find(name);
    RegisteredPriorityQueueStateBackendMetaInfo<T> info;
    try {
      info =
          restored == null
              ? new RegisteredPriorityQueueStateBackendMetaInfo<>(name, serializer)
              : SerializerUpgrade.ofQueue(restored, serializer, store.keyGroups.prefixBytes());
    } catch (StateMigrationException | IOException e) {
      throw new FlinkRuntimeException(e);
    }
    StoredState state = store.addIfAbsent(info);
    state.metaInfo = info;
    List<KeyGroupQueue<?>> groups = new ArrayList<>();
    queues.put(name, groups);
    int cached = KeyGroupQueue.cacheSizeFor(keyGroupRange.getNumberOfKeyGroups());
    return new KeyGroupPartitionedPriorityQueue<T, KeyGroupQueue<T>>(
        KeyExtractorFunction.forKeyedObjects(),
        PriorityComparator.forPriorityComparableObjects(),
        (group, total, keys, order) -> {
          KeyGroupQueue<T> queue =
              new KeyGroupQueue<>(
                  state.keyspace,
                  store.keyGroups.prefix(group),
                  info.getElementSerializer(),
                  cached);
          groups.add(queue);
          return queue;
        },
        keyGroupRange,
        numberOfKeyGroups);
  }

  /**
   * Any queue can be created again with another serializer, so a provisional one is no different.
   */
  @Override
  public <T extends HeapPriorityQueueElement & PriorityComparable<? super T> & Keyed<?>>
      KeyGroupedInternalPriorityQueue<T> create(
          String name, TypeSerializer<T> serializer, boolean provisional) {
    return create(name, serializer);
  }

  private void flushTimers() {
    queues.values().forEach(groups -> groups.forEach(KeyGroupQueue::flush));
  }

  @Override
  public RunnableFuture<SnapshotResult<KeyedStateHandle>> snapshot(
      long checkpointId, long timestamp, CheckpointStreamFactory streams, CheckpointOptions options)
      throws Exception {
    flushTimers();
    return new SnapshotStrategyRunner<>(
            "Varve checkpoint",
            checkpoints,
            cancelStreamRegistry,
            SnapshotExecutionType.ASYNCHRONOUS)
        .snapshot(checkpointId, timestamp, streams, options);
  }

  @Override
  public SavepointResources<K> savepoint() {
    flushTimers();
    return new SavepointResources<>(
        new Savepoint<>(store, keySerializer, keyGroupCompressionDecorator),
        SnapshotExecutionType.ASYNCHRONOUS);
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) {
    checkpoints.uploaded.complete(checkpointId);
  }

  @Override
  public void notifyCheckpointAborted(long checkpointId) {
    checkpoints.uploaded.abort(checkpointId);
  }

  @Override
  public <N> Stream<Tuple2<K, N>> getKeysAndNamespaces(String name) {
    StoredState state = keyedState(name);
    return state == null ? Stream.empty() : this.<N>keysOf(state).all(state.keyspace);
  }

  @Override
  public <N> Stream<K> getKeys(String name, N namespace) {
    return getKeys(List.of(name), namespace);
  }

  /** Each key comes from the first state that has it. The caller may write meanwhile. */
  @Override
  public <N> Stream<K> getKeys(List<String> names, N namespace) {
    Snapshot now = store.db().snapshot();
    Stream<K> all = Stream.<K>empty().onClose(now::close);
    Predicate<K> seen = key -> false;
    for (String name : names) {
      StoredState state = keyedState(name);
      if (state != null) {
        StateKeys<K, N> keys = keysOf(state);
        StoreReader entries = now.keyspace(state.keyspace);
        all = Stream.concat(all, keys.in(entries, namespace).filter(seen.negate()));
        seen = seen.or(key -> keys.hasAny(entries, key, namespace));
      }
    }
    return all;
  }

  private @Nullable StoredState keyedState(String name) {
    StoredState state = store.find(name);
    return state == null || state.type == null ? null : state;
  }

  @SuppressWarnings("unchecked") // The caller knows its namespaces.
  private <N> StateKeys<K, N> keysOf(StoredState state) {
    var info = (RegisteredKeyValueStateBackendMetaInfo<N, ?>) state.metaInfo;
    return new StateKeys<>(
        store.keyGroups, keySerializer, info.getNamespaceSerializer(), currentKey);
  }

  @Override
  public int numKeyValueStateEntries() {
    flushTimers();
    return store.states().stream()
        .mapToInt(state -> state.keyspace.asMap(Codecs.BYTES, Codecs.BYTES).size())
        .sum();
  }

  /** Values are serialized at once, so the caller may change an object after it has stored it. */
  @Override
  public boolean isSafeToReuseKVState() {
    return true;
  }

  @Override
  public String getBackendTypeIdentifier() {
    return "varve";
  }

  StateStore store() {
    return store;
  }

  @Override
  public void dispose() {
    super.dispose();
    cleaner.close();
    store.close();
  }
}
