package dev.varve.flink;

import dev.varve.api.Codecs;
import dev.varve.api.Keyspace;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.StateSnapshotTransformer;
import org.apache.flink.runtime.state.StateSnapshotTransformer.StateSnapshotTransformFactory;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.apache.flink.runtime.state.ttl.TtlUtils;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/**
 * Frees the space of expired state, by walking each state with a TTL a few times in a lifetime.
 * Flink itself hides what has expired, by a time that it keeps in each value.
 *
 * <p>The store's own lifetimes would be cheaper, but they fix a deadline at the write. Flink judges
 * by the TTL that the job has now, so a job that is restored with a longer one keeps its state. And
 * each element of a list expires by itself.
 *
 * <p>The task writes meanwhile, so a value is replaced only if it is still the one that was read.
 *
 * <p>Removing an entry costs more than writing one, so a task that only writes could outrun the
 * walks for ever. During a walk it may therefore write just one byte for each two that the walk has
 * passed. A walk passes live entries quickly, so this holds a task up only if much has expired.
 */
final class TtlCleaner implements AutoCloseable {
  /** State stays for about a quarter of its TTL longer than it must. */
  private static final int WALKS_PER_TTL = 4;

  private static final long LEAST_PAUSE_MILLIS = 1000;

  /** A job that restarts more often than its TTL passes must be cleaned too. */
  private static final long LONGEST_FIRST_PAUSE_MILLIS = 60_000;

  /** What the task may write at the start of a walk, so that a short walk never holds it up. */
  static final long FREE_BYTES_PER_WALK = 16 << 20;

  /** The bytes that the task may still write to states with a TTL. No limit between walks. */
  private final AtomicLong allowance = new AtomicLong(Long.MAX_VALUE);

  private final TtlTimeProvider clock;
  private final Consumer<Throwable> onFailure;

  /** It starts its thread with the first state that has a TTL. */
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("varve-ttl"));

  TtlCleaner(TtlTimeProvider clock, Consumer<Throwable> onFailure) {
    this.clock = clock;
    this.onFailure = onFailure;
  }

  /** Starts to clean the state, if its descriptor asks for that. */
  @SuppressWarnings("FutureReturnValueIgnored") // A walk reports its own failure.
  void watch(StoredState state, StateDescriptor<?, ?> descriptor, TypeSerializer<?> serializer) {
    StateTtlConfig config = descriptor.getTtlConfig();
    if (config.isEnabled()
        && (config.getCleanupStrategies().inRocksdbCompactFilter()
            || config.getCleanupStrategies().getIncrementalCleanupStrategy() != null)) {
      long ttl = config.getTimeToLive().toMillis();
      ValueFilter filter =
          ValueFilter.of(descriptor.getType(), serializer, new Unexpired(ttl, clock));
      long pause = Math.max(LEAST_PAUSE_MILLIS, ttl / WALKS_PER_TTL);
      state.beforeWrite = this::pace;
      thread.scheduleWithFixedDelay(
          () -> walk(state.keyspace, filter),
          Math.min(pause, LONGEST_FIRST_PAUSE_MILLIS),
          pause,
          TimeUnit.MILLISECONDS);
    }
  }

  /** Runs on the task's thread. Flink cancels a task by interrupting it, which ends the wait. */
  private void pace(long bytes) {
    while (allowance.get() < 0 && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
    }
    allowance.addAndGet(-bytes);
  }

  private void walk(Keyspace keyspace, ValueFilter filter) {
    allowance.set(FREE_BYTES_PER_WALK);
    try {
      // The map's iterator holds no files between its pages, so a long walk keeps no space in use.
      for (Map.Entry<byte[], byte[]> entry :
          keyspace.asMap(Codecs.BYTES, Codecs.BYTES).entrySet()) {
        if (thread.isShutdown()) {
          return;
        }
        clean(keyspace, entry.getKey(), entry.getValue(), filter);
        allowance.addAndGet((entry.getKey().length + entry.getValue().length) / 2);
      }
    } catch (IOException | RuntimeException | Error e) {
      if (!thread.isShutdown()) {
        onFailure.accept(
            new IOException("cannot remove what has expired from the state " + keyspace.name(), e));
      }
    } finally {
      allowance.set(Long.MAX_VALUE);
    }
  }

  private void clean(Keyspace keyspace, byte[] key, byte[] seen, ValueFilter filter)
      throws IOException {
    // A list that the task keeps appending to must be cleaned too, so it is read again after a
    // race.
    for (byte[] stored = seen; stored != null && !thread.isShutdown(); stored = keyspace.get(key)) {
      byte[] kept = filter.apply(stored);
      // One that no single write can replace waits until more of it has expired.
      if (kept == stored
          || (kept != null && kept.length > StoredState.LARGEST_WRITE)
          || keyspace.compareAndSet(key, stored, kept)) {
        return;
      }
    }
  }

  /** A walk ends at its next entry, or when the store closes under it. */
  @Override
  public void close() {
    thread.shutdown();
  }

  /** Flink writes the time of the last access in front of each value. */
  private record Unexpired(long ttl, TtlTimeProvider clock)
      implements StateSnapshotTransformFactory<TtlValue<?>> {
    @Override
    public Optional<StateSnapshotTransformer<TtlValue<?>>> createForDeserializedState() {
      return Optional.of(value -> TtlUtils.expired(value, ttl, clock) ? null : value);
    }

    @Override
    public Optional<StateSnapshotTransformer<byte[]>> createForSerializedState() {
      return Optional.of(
          value ->
              value == null || TtlUtils.expired(ByteBuffer.wrap(value).getLong(), ttl, clock)
                  ? null
                  : value);
    }
  }
}
