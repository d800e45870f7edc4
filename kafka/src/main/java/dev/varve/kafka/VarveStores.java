package dev.varve.kafka;

import static java.util.Objects.requireNonNull;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.apache.kafka.streams.state.DslKeyValueParams;
import org.apache.kafka.streams.state.DslSessionParams;
import org.apache.kafka.streams.state.DslStoreSuppliers;
import org.apache.kafka.streams.state.DslWindowParams;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.HeadersBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;

/**
 * Puts the key-value stores of a Kafka Streams application on Varve. For all those of the DSL:
 *
 * <pre>{@code
 * config.put(StreamsConfig.DSL_STORE_SUPPLIERS_CLASS_CONFIG, VarveStores.class);
 * }</pre>
 *
 * <p>Window and session stores stay with Kafka's built-in RocksDB ones.
 */
public final class VarveStores implements DslStoreSuppliers {
  /**
   * The setting for the bytes of heap that all the Varve stores of an application instance share.
   * Instances that leave it out share a quarter of the JVM's heap limit, and their threads.
   */
  public static final String MEMORY_BUDGET_CONFIG = "varve.memory.budget.bytes";

  /** The setting for the threads that flush and compact them, from 2 to 256. The default is 3. */
  public static final String BACKGROUND_THREADS_CONFIG = "varve.background.threads";

  /** Kafka Streams calls this. */
  public VarveStores() {}

  /** One store of plain values, for {@code Stores.keyValueStoreBuilder}. */
  public static KeyValueBytesStoreSupplier keyValueStore(String name) {
    return new Plain(name);
  }

  /**
   * One store of values with their timestamps, for {@code Materialized.as} and {@code
   * Stores.timestampedKeyValueStoreBuilder}.
   */
  public static KeyValueBytesStoreSupplier timestampedKeyValueStore(String name) {
    return new Timestamped(name);
  }

  @Override
  public KeyValueBytesStoreSupplier keyValueStore(DslKeyValueParams params) {
    return switch (params.dslStoreFormat()) {
      case PLAIN -> new Plain(params.name());
      case TIMESTAMPED -> new Timestamped(params.name());
      case HEADERS -> new WithHeaders(params.name());
    };
  }

  @Override
  public WindowBytesStoreSupplier windowStore(DslWindowParams params) {
    return BuiltInDslStoreSuppliers.ROCKS_DB.windowStore(params);
  }

  @Override
  public SessionBytesStoreSupplier sessionStore(DslSessionParams params) {
    return BuiltInDslStoreSuppliers.ROCKS_DB.sessionStore(params);
  }

  // Kafka learns a store's format from marker interfaces, so each format needs classes of its own.
  // Without its marker, a store would be handed values with their timestamps cut off.

  private abstract static class NamedSupplier implements KeyValueBytesStoreSupplier {
    private final String name;

    NamedSupplier(String name) {
      this.name = requireNonNull(name, "name");
    }

    @Override
    public String name() {
      return name;
    }

    @Override
    public String metricsScope() {
      return "varve";
    }
  }

  private static final class Plain extends NamedSupplier {
    Plain(String name) {
      super(name);
    }

    @Override
    public KeyValueStore<Bytes, byte[]> get() {
      return new VarveKeyValueStore(name(), DslStoreFormat.PLAIN);
    }
  }

  private static final class Timestamped extends NamedSupplier {
    Timestamped(String name) {
      super(name);
    }

    @Override
    public KeyValueStore<Bytes, byte[]> get() {
      class Store extends VarveKeyValueStore implements TimestampedBytesStore {
        Store(String name) {
          super(name, DslStoreFormat.TIMESTAMPED);
        }
      }
      return new Store(name());
    }
  }

  private static final class WithHeaders extends NamedSupplier
      implements HeadersBytesStoreSupplier {
    WithHeaders(String name) {
      super(name);
    }

    @Override
    public KeyValueStore<Bytes, byte[]> get() {
      class Store extends VarveKeyValueStore implements HeadersBytesStore {
        Store(String name) {
          super(name, DslStoreFormat.HEADERS);
        }
      }
      return new Store(name());
    }
  }
}
