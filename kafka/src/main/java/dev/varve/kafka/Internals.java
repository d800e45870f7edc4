package dev.varve.kafka;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.metrics.Sensor;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.internals.AbstractProcessorContext;
import org.apache.kafka.streams.processor.internals.InternalProcessorContext;
import org.apache.kafka.streams.processor.internals.ProcessorStateManager;
import org.apache.kafka.streams.processor.internals.ProcessorStateManager.StateStoreMetadata;
import org.apache.kafka.streams.processor.internals.StateManager;
import org.apache.kafka.streams.processor.internals.metrics.StreamsMetricsImpl;
import org.apache.kafka.streams.processor.internals.metrics.TaskMetrics;
import org.apache.kafka.streams.state.internals.CachedStateStore;
import org.apache.kafka.streams.state.internals.WrappedStateStore;

/**
 * The few things that Kafka's public API has no call for. Each does nothing with a context that is
 * not Kafka's own.
 */
final class Internals {
  private Internals() {}

  /** Whether the version of Kafka that is running has this class. */
  static boolean hasClass(String name) {
    try {
      Class.forName(name, false, Internals.class.getClassLoader());
      return true;
    } catch (ClassNotFoundException e) {
      return false;
    }
  }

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
      StateManager manager =
          (StateManager) method(AbstractProcessorContext.class, "stateManager").invoke(internal);
      for (TopicPartition changelog : List.copyOf(manager.changelogOffsets().keySet())) {
        if (changelog.topic().equals(internal.changelogFor(store))) {
          forgetOffset(manager, changelog);
        }
      }
    } catch (ReflectiveOperationException e) {
      throw new ProcessorStateException(
          "cannot keep Kafka from handing the offsets of " + store + " to another store", e);
    }
  }

  private static void forgetOffset(StateManager manager, TopicPartition changelog)
      throws ReflectiveOperationException {
    if (manager instanceof ProcessorStateManager) {
      // A task's public call would also tell the assignor that this instance lacks the state.
      Object metadata =
          method(ProcessorStateManager.class, "storeMetadata", TopicPartition.class)
              .invoke(manager, changelog);
      method(StateStoreMetadata.class, "setOffset", Long.class).invoke(metadata, (Object) null);
    } else {
      manager.updateChangelogOffsets(Collections.singletonMap(changelog, null));
    }
  }

  private static Method method(Class<?> owner, String name, Class<?>... parameters)
      throws NoSuchMethodException {
    Method method = owner.getDeclaredMethod(name, parameters);
    method.setAccessible(true);
    return method;
  }

  /**
   * A context with which a built-in store opens, but does not become one of the task's. It claims
   * at-least-once: under exactly-once, a store that was not closed would have Kafka delete the
   * task's directory, and with it the only copy of the data.
   */
  static StateStoreContext forCopying(StateStoreContext context) {
    Map<String, Object> config = new HashMap<>(context.appConfigs());
    config.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.AT_LEAST_ONCE);
    return (StateStoreContext)
        Proxy.newProxyInstance(
            InternalProcessorContext.class.getClassLoader(),
            new Class<?>[] {InternalProcessorContext.class},
            (proxy, method, arguments) -> {
              try {
                return switch (method.getName()) {
                  case "register" -> null;
                  case "appConfigs" -> config;
                  default -> method.invoke(context, arguments);
                };
              } catch (InvocationTargetException e) {
                throw requireNonNull(e.getCause());
              }
            });
  }
}
