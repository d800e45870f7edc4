package dev.varve.kafka;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.metrics.Sensor;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.internals.AbstractProcessorContext;
import org.apache.kafka.streams.processor.internals.InternalProcessorContext;
import org.apache.kafka.streams.processor.internals.StateManager;
import org.apache.kafka.streams.processor.internals.metrics.StreamsMetricsImpl;
import org.apache.kafka.streams.processor.internals.metrics.TaskMetrics;
import org.apache.kafka.streams.state.internals.CachedStateStore;
import org.apache.kafka.streams.state.internals.WrappedStateStore;
import org.jspecify.annotations.Nullable;

/**
 * The few things that Kafka's public API has no call for. Each does nothing with a context that is
 * not Kafka's own.
 */
final class Internals {
  private Internals() {}

  /**
   * Counts a record that came too late for its store in the task's {@code dropped-records}, as
   * Kafka's stores do.
   */
  static Runnable droppedRecordCounter(StateStoreContext context) {
    if (!(context.metrics() instanceof StreamsMetricsImpl metrics)) {
      return () -> {};
    }
    Sensor dropped =
        TaskMetrics.droppedRecordsSensor(
            Thread.currentThread().getName(), context.taskId().toString(), metrics);
    return dropped::record;
  }

  /** Whether Kafka's record cache lies between the application and the store, and has any room. */
  static boolean isCached(StateStore root, StateStoreContext context) {
    StateStore layer = root;
    while (layer instanceof WrappedStateStore<?, ?, ?> wrapper
        && !layer.getClass().getSimpleName().startsWith("Caching")) {
      layer = wrapper.wrapped();
    }
    return layer instanceof CachedStateStore
        && !"0"
            .equals(
                String.valueOf(
                    context.appConfigs().get(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG)));
  }

  /**
   * With {@code upgrade.from} set, Kafka writes its stores' offsets to a file after it has closed
   * them, and gives them to whichever store has that name at the next start. An empty RocksDB store
   * would then skip its restore. So a store that closes takes its offset away from Kafka. It has
   * its own copy.
   */
  static void withdrawOffset(StateStoreContext context, String store) {
    if (context.appConfigs().get(StreamsConfig.UPGRADE_FROM_CONFIG) == null
        || !(context instanceof AbstractProcessorContext<?, ?> internal)) {
      return;
    }
    try {
      Method getter = AbstractProcessorContext.class.getDeclaredMethod("stateManager");
      getter.setAccessible(true);
      StateManager manager = (StateManager) getter.invoke(internal);
      Map<TopicPartition, @Nullable Long> unknown = new HashMap<>();
      manager.changelogOffsets().keySet().stream()
          .filter(changelog -> changelog.topic().equals(internal.changelogFor(store)))
          .forEach(changelog -> unknown.put(changelog, null));
      manager.updateChangelogOffsets(unknown);
    } catch (ReflectiveOperationException e) {
      throw new ProcessorStateException(
          "cannot keep Kafka from handing the offsets of " + store + " to another store", e);
    }
  }

  /** A context with which a built-in store opens, but does not become one of the task's. */
  static StateStoreContext withoutRegistration(StateStoreContext context) {
    return (StateStoreContext)
        Proxy.newProxyInstance(
            InternalProcessorContext.class.getClassLoader(),
            new Class<?>[] {InternalProcessorContext.class},
            (proxy, method, arguments) -> {
              try {
                return method.getName().equals("register")
                    ? null
                    : method.invoke(context, arguments);
              } catch (InvocationTargetException e) {
                throw requireNonNull(e.getCause());
              }
            });
  }
}
