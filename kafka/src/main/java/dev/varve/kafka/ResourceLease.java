package dev.varve.kafka;

import static java.util.Objects.requireNonNull;

import dev.varve.SharedResources;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.streams.StreamsConfig;

/**
 * A counted reference to the memory budget and threads that the stores of one application instance
 * share. Closing the last reference closes them.
 */
final class ResourceLease implements AutoCloseable {
  private static final ConfigDef SETTINGS =
      new ConfigDef()
          .define(
              VarveStores.MEMORY_BUDGET_CONFIG,
              ConfigDef.Type.LONG,
              null,
              ConfigDef.Importance.MEDIUM,
              "")
          .define(
              VarveStores.BACKGROUND_THREADS_CONFIG,
              ConfigDef.Type.INT,
              3,
              ConfigDef.Range.between(2, 256),
              ConfigDef.Importance.LOW,
              "");

  private static final class Pool {
    final SharedResources resources;
    int leases;

    Pool(long budgetBytes, int threads) {
      try {
        resources = SharedResources.create(budgetBytes, threads);
      } catch (IllegalArgumentException e) {
        throw new ConfigException(VarveStores.MEMORY_BUDGET_CONFIG, budgetBytes, e.getMessage());
      }
    }
  }

  private static final Map<String, Pool> POOLS = new HashMap<>();

  private final String owner;
  private final Pool pool;

  ResourceLease(Map<String, Object> config) {
    Map<String, Object> settings = SETTINGS.parse(config);
    int threads = (Integer) requireNonNull(settings.get(VarveStores.BACKGROUND_THREADS_CONFIG));
    Long budget = (Long) settings.get(VarveStores.MEMORY_BUDGET_CONFIG);
    // If each instance took a quarter of the heap by default, a few in one JVM would exhaust it.
    owner =
        budget == null
            ? ""
            : config.get(StreamsConfig.APPLICATION_ID_CONFIG)
                + " "
                + config.get(StreamsConfig.STATE_DIR_CONFIG)
                + " "
                + budget;
    synchronized (POOLS) {
      pool =
          POOLS.computeIfAbsent(
              owner,
              unused ->
                  new Pool(
                      budget != null ? budget : Runtime.getRuntime().maxMemory() / 4, threads));
      pool.leases++;
    }
  }

  SharedResources resources() {
    return pool.resources;
  }

  /** Call this only after the store has been closed. */
  @Override
  public void close() {
    synchronized (POOLS) {
      if (--pool.leases == 0) {
        POOLS.remove(owner);
        pool.resources.close();
      }
    }
  }
}
