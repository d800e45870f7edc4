package dev.varve.kafka;

import static java.util.Objects.requireNonNull;

import dev.varve.SharedResources;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.streams.StreamsConfig;

/**
 * One store's hold on the memory and threads of its application instance. The last to let go ends
 * them.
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

  /** Two instances in one JVM differ in their id or their state directory. */
  private record Owner(String instance, long budgetBytes, int threads) {}

  private static final class Pool {
    final SharedResources resources;
    int leases;

    Pool(Owner owner) {
      try {
        resources = SharedResources.create(owner.budgetBytes, owner.threads);
      } catch (IllegalArgumentException e) {
        throw new ConfigException(
            VarveStores.MEMORY_BUDGET_CONFIG, owner.budgetBytes, e.getMessage());
      }
    }
  }

  private static final Map<Owner, Pool> POOLS = new HashMap<>();

  private final Owner owner;
  private final Pool pool;

  ResourceLease(Map<String, Object> config) {
    Map<String, Object> settings = SETTINGS.parse(config);
    int threads = (Integer) requireNonNull(settings.get(VarveStores.BACKGROUND_THREADS_CONFIG));
    // If each instance took a quarter of the heap by default, a few in one JVM would exhaust it.
    owner =
        settings.get(VarveStores.MEMORY_BUDGET_CONFIG) instanceof Long budget
            ? new Owner(
                config.get(StreamsConfig.APPLICATION_ID_CONFIG)
                    + " "
                    + config.get(StreamsConfig.STATE_DIR_CONFIG),
                budget,
                threads)
            : new Owner("", Runtime.getRuntime().maxMemory() / 4, threads);
    synchronized (POOLS) {
      pool = POOLS.computeIfAbsent(owner, Pool::new);
      pool.leases++;
    }
  }

  SharedResources resources() {
    return pool.resources;
  }

  /** The store must be closed. */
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
