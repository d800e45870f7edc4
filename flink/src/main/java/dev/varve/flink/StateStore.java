package dev.varve.flink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.SharedResources;
import dev.varve.Varve;
import dev.varve.VarveBuilder;
import dev.varve.api.Durability;
import dev.varve.api.Metric;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.state.RegisteredStateMetaInfoBase;
import org.apache.flink.runtime.state.StateBackend.KeyedStateBackendParameters;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * One subtask's store, with its states, its directory, and its share of the task manager's memory.
 * The task's thread opens it, adds states and closes it.
 */
final class StateStore implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(StateStore.class.getName());
  private static final int LONGEST_KEYSPACE_NAME = 255;

  final KeyGroups keyGroups;

  private final Environment task;
  private final Path directory;
  private final String resourcesId;
  private final SharedResources resources;
  private final Map<String, StoredState> states = new LinkedHashMap<>();
  private @Nullable Varve db;

  /** Takes the memory. The store itself is opened later, since it may first be downloaded. */
  StateStore(KeyedStateBackendParameters<?> parameters, ReadableConfig settings)
      throws IOException {
    keyGroups = new KeyGroups(parameters.getKeyGroupRange(), parameters.getNumberOfKeyGroups());
    task = parameters.getEnv();
    directory =
        settings
            .getOptional(VarveOptions.LOCAL_DIRECTORY)
            .map(Path::of)
            .orElseGet(() -> task.getTaskManagerInfo().getTmpWorkingDirectory().toPath())
            .resolve("varve-" + parameters.getJobID() + "-" + UUID.randomUUID());
    Runtime jvm = Runtime.getRuntime();
    long budget =
        settings
            .getOptional(VarveOptions.MEMORY)
            .map(MemorySize::getBytes)
            .orElse(jvm.maxMemory() / 4);
    int threads =
        settings
            .getOptional(VarveOptions.THREADS)
            .orElse(Math.max(2, Math.min(256, jvm.availableProcessors())));
    // Jobs that bring their own jar have their own classes, so they cannot share an object.
    resourcesId = "varve " + budget + " " + threads + " " + StateStore.class.getClassLoader();
    try {
      resources =
          task.getSharedResources()
              .getOrAllocateSharedResource(
                  resourcesId, this, bytes -> SharedResources.create(bytes, threads), budget)
              .resourceHandle();
    } catch (IllegalArgumentException e) {
      throw new IllegalConfigurationException(
          VarveOptions.MEMORY.key()
              + " or "
              + VarveOptions.THREADS.key()
              + " does not suit this task manager: "
              + e.getMessage(),
          e);
    } catch (Exception e) {
      throw new IOException("cannot get the task manager's memory for Varve", e);
    }
  }

  /** A new path that is deleted with the store at the latest. Its files can link to the store's. */
  Path newPath() {
    return directory.resolve(UUID.randomUUID().toString());
  }

  /** Opens the store at a {@link #newPath}, which is empty or has a checkpoint's files. */
  void open(Path path) {
    db = builder().durability(Durability.UNLOGGED).open(path);
  }

  VarveBuilder builder() {
    return Varve.builder().sharing(resources);
  }

  Varve db() {
    return requireNonNull(db);
  }

  /** In the order of their registration, which is how a savepoint numbers them. */
  List<StoredState> states() {
    return List.copyOf(states.values());
  }

  @Nullable StoredState find(String name) {
    return states.get(name);
  }

  /** The state of this name, which is added if it is new. */
  StoredState addIfAbsent(RegisteredStateMetaInfoBase metaInfo) {
    return states.computeIfAbsent(
        metaInfo.getName(), name -> new StoredState(db().keyspace(keyspaceName(name)), metaInfo));
  }

  /** A state's name may be empty or of any length, and a keyspace's may not. */
  static String keyspaceName(String state) {
    byte[] name = state.getBytes(UTF_8);
    return name.length > 0 && name.length <= LONGEST_KEYSPACE_NAME
        ? new String(name, UTF_8)
        : UUID.nameUUIDFromBytes(name).toString();
  }

  void publishMetrics(MetricGroup operator) {
    Varve open = db();
    MetricGroup group = operator.addGroup("varve");
    for (Metric metric : Metric.ALL) {
      Gauge<Double> gauge = () -> metric.read(open::stats);
      group.gauge(metric.name().replace('.', '_'), gauge);
    }
  }

  /** Nothing is kept, so a failure to close is worth only a warning. */
  @Override
  public void close() {
    try {
      IOUtils.closeAll(
          db,
          () -> task.getSharedResources().release(resourcesId, this, bytes -> {}),
          () -> FileUtils.deleteDirectory(directory.toFile()));
    } catch (Exception e) {
      LOG.log(System.Logger.Level.WARNING, "cannot clean up " + directory, e);
    }
  }
}
