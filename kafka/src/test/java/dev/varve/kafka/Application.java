package dev.varve.kafka;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.processor.internals.GlobalStateManager;
import org.apache.kafka.streams.processor.internals.StreamTask;
import org.jspecify.annotations.Nullable;

/**
 * An application under Kafka's test driver that keeps its state from one start to the next. The
 * driver commits after each record, and restores nothing.
 */
final class Application implements AutoCloseable {
  private final Path root;
  private final Properties config = new Properties();
  private int kills;
  private @Nullable TopologyTestDriver driver;

  Application(Path root, Map<String, ?> settings) {
    this.root = root;
    config.put(StreamsConfig.APPLICATION_ID_CONFIG, "app");
    config.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
    config.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
    // Without these, the time at which results are emitted follows the wall clock.
    config.put("__emit.interval.ms.kstreams.outer.join.spurious.results.fix__", 0L);
    config.put("__emit.interval.ms.kstreams.windowed.aggregation__", 0L);
    config.putAll(settings);
  }

  /** From the next start on, the DSL's stores are Varve's. */
  Application onVarve() {
    config.put(StreamsConfig.DSL_STORE_SUPPLIERS_CLASS_CONFIG, VarveStores.class);
    return this;
  }

  /** The directory of its tasks, in this run or else in the next. */
  Path directory() {
    return root.resolve("run" + kills).resolve("app");
  }

  TopologyTestDriver start(Topology topology) {
    config.put(StreamsConfig.STATE_DIR_CONFIG, directory().getParent().toString());
    driver = new TopologyTestDriver(topology, config);
    return driver;
  }

  TopologyTestDriver driver() {
    return requireNonNull(driver, "it is not running");
  }

  void send(String topic, String key, @Nullable String value, long time) {
    driver()
        .createInputTopic(topic, new StringSerializer(), new StringSerializer())
        .pipeInput(key, value, time);
  }

  /**
   * Closes the processors and then the stores with no further commit, as Kafka does. After a record
   * has failed, that is an abort.
   */
  void stop() throws IOException {
    StreamTask task = requireNonNull(part("task", StreamTask.class));
    task.suspend();
    task.stateManager().close();
    GlobalStateManager global = part("globalStateManager", GlobalStateManager.class);
    if (global != null) {
      global.close();
    }
    driver = null;
  }

  /** The next start gets a copy of the files as they are now. No flush may be running. */
  void kill() throws IOException {
    Path last = directory();
    kills++;
    Files.createDirectories(directory().getParent());
    Task.copy(last, directory());
    close();
  }

  /** One of Kafka's own objects, which the driver keeps in private fields. */
  <T> @Nullable T part(String name, Class<T> type) {
    try {
      Field field = TopologyTestDriver.class.getDeclaredField(name);
      field.setAccessible(true);
      return type.cast(field.get(driver()));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(name, e);
    }
  }

  /** Deletes the state of a running application. */
  @Override
  public void close() {
    if (driver != null) {
      driver.close();
      driver = null;
    }
  }
}
