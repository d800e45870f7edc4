package dev.varve.kafka;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Objects;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.kstream.EmitStrategy;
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
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowStore;

/**
 * Puts the state stores of a Kafka Streams application on Varve. For all those of the DSL:
 *
 * <pre>{@code
 * config.put(StreamsConfig.DSL_STORE_SUPPLIERS_CLASS_CONFIG, VarveStores.class);
 * }</pre>
 *
 * <p>Versioned stores, and the grace buffer of a stream-table join, stay with Kafka's built-in
 * RocksDB ones.
 */
public final class VarveStores implements DslStoreSuppliers {
  /**
   * The setting for the bytes of heap that all the Varve stores of an application instance share.
   * Instances that leave it out share a quarter of the JVM's heap limit, and their threads.
   */
  public static final String MEMORY_BUDGET_CONFIG = "varve.memory.budget.bytes";

  /** The setting for the threads that flush and compact them, from 2 to 256. The default is 3. */
  public static final String BACKGROUND_THREADS_CONFIG = "varve.background.threads";

  private static final boolean KAFKA_ASKS_FOR_RETENTION =
      Internals.hasClass("org.apache.kafka.streams.state.internals.WithRetentionPeriod");

  /** Kafka Streams calls this. */
  public VarveStores() {}

  /** One store of plain values, for {@code Stores.keyValueStoreBuilder}. */
  public static KeyValueBytesStoreSupplier keyValueStore(String name) {
    return new KeyValues(name, DslStoreFormat.PLAIN);
  }

  /**
   * One store of values with their timestamps, for {@code Materialized.as} and {@code
   * Stores.timestampedKeyValueStoreBuilder}.
   */
  public static KeyValueBytesStoreSupplier timestampedKeyValueStore(String name) {
    return new KeyValues(name, DslStoreFormat.TIMESTAMPED);
  }

  /**
   * One window store of plain values, for {@code Stores.windowStoreBuilder} and {@code
   * StreamJoined}.
   */
  public static WindowBytesStoreSupplier windowStore(
      String name, Duration retention, Duration windowSize, boolean retainDuplicates) {
    return windowStore(name, retention, windowSize, retainDuplicates, DslStoreFormat.PLAIN);
  }

  /**
   * One window store of values with their timestamps, for {@code Materialized.as} and {@code
   * Stores.timestampedWindowStoreBuilder}.
   */
  public static WindowBytesStoreSupplier timestampedWindowStore(
      String name, Duration retention, Duration windowSize, boolean retainDuplicates) {
    return windowStore(name, retention, windowSize, retainDuplicates, DslStoreFormat.TIMESTAMPED);
  }

  private static WindowBytesStoreSupplier windowStore(
      String name,
      Duration retention,
      Duration windowSize,
      boolean retainDuplicates,
      DslStoreFormat format) {
    return new VarveStores()
        .windowStore(
            new DslWindowParams(
                name,
                retention,
                windowSize,
                retainDuplicates,
                EmitStrategy.onWindowUpdate(),
                false,
                format));
  }

  /**
   * One session store, for {@code Materialized.as} and {@code Stores.sessionStoreBuilder}. Kafka
   * does not tell a supplier the emit strategy, so this store always keeps the time index that
   * emit-on-close needs.
   */
  public static SessionBytesStoreSupplier sessionStore(String name, Duration retention) {
    SessionBytesStoreSupplier builtIn = Stores.persistentSessionStore(name, retention);
    return new Sessions(
        new SegmentedStore.Settings(
            name, DslStoreFormat.PLAIN, builtIn.retentionPeriod(), true, builtIn::get));
  }

  @Override
  public KeyValueBytesStoreSupplier keyValueStore(DslKeyValueParams params) {
    return switch (params.dslStoreFormat()) {
      case PLAIN, TIMESTAMPED -> new KeyValues(params.name(), params.dslStoreFormat());
      case HEADERS -> {
        class WithHeaders extends KeyValues implements HeadersBytesStoreSupplier {
          WithHeaders() {
            super(params.name(), DslStoreFormat.HEADERS);
          }
        }
        yield new WithHeaders();
      }
    };
  }

  @Override
  public WindowBytesStoreSupplier windowStore(DslWindowParams params) {
    WindowBytesStoreSupplier builtIn =
        BuiltInDslStoreSuppliers.ROCKS_DB.windowStore(params); // It checks the parameters too.
    DslStoreFormat format =
        Objects.requireNonNullElse(params.dslStoreFormat(), DslStoreFormat.TIMESTAMPED);
    var settings =
        new SegmentedStore.Settings(
            params.name(),
            format,
            builtIn.retentionPeriod(),
            emitsOnClose(params.emitStrategy()),
            builtIn::get);
    class WithHeaders extends Windows implements HeadersBytesStoreSupplier {
      WithHeaders() {
        super(settings, builtIn);
      }
    }
    return format == DslStoreFormat.HEADERS ? new WithHeaders() : new Windows(settings, builtIn);
  }

  @Override
  public SessionBytesStoreSupplier sessionStore(DslSessionParams params) {
    SessionBytesStoreSupplier builtIn = BuiltInDslStoreSuppliers.ROCKS_DB.sessionStore(params);
    DslStoreFormat format =
        params.storeFormat() == DslStoreFormat.HEADERS
            ? DslStoreFormat.HEADERS
            : DslStoreFormat.PLAIN;
    var settings =
        new SegmentedStore.Settings(
            params.name(),
            format,
            builtIn.retentionPeriod(),
            emitsOnClose(params.emitStrategy()),
            builtIn::get);
    class WithHeaders extends Sessions implements HeadersBytesStoreSupplier {
      WithHeaders() {
        super(settings);
      }
    }
    return format == DslStoreFormat.HEADERS ? new WithHeaders() : new Sessions(settings);
  }

  private static boolean emitsOnClose(EmitStrategy strategy) {
    return strategy.type() == EmitStrategy.StrategyType.ON_WINDOW_CLOSE;
  }

  // Kafka learns a store's format from marker interfaces, so each format needs classes of its own.
  // Without its marker, a store would be handed values with their timestamps cut off.

  private static class KeyValues implements KeyValueBytesStoreSupplier {
    private final String name;
    private final DslStoreFormat format;

    KeyValues(String name, DslStoreFormat format) {
      this.name = requireNonNull(name, "name");
      this.format = format;
    }

    @Override
    public KeyValueStore<Bytes, byte[]> get() {
      class Timestamped extends VarveKeyValueStore implements TimestampedBytesStore {
        Timestamped() {
          super(name, KeyValues.this.format);
        }
      }
      class WithHeaders extends VarveKeyValueStore implements HeadersBytesStore {
        WithHeaders() {
          super(name, KeyValues.this.format);
        }
      }
      return switch (format) {
        case PLAIN -> new VarveKeyValueStore(name, format);
        case TIMESTAMPED -> new Timestamped();
        case HEADERS -> new WithHeaders();
      };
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

  private static class Windows implements WindowBytesStoreSupplier {
    private final SegmentedStore.Settings settings;
    private final WindowBytesStoreSupplier builtIn;

    Windows(SegmentedStore.Settings settings, WindowBytesStoreSupplier builtIn) {
      this.settings = settings;
      this.builtIn = builtIn;
    }

    @Override
    public WindowStore<Bytes, byte[]> get() {
      if (KAFKA_ASKS_FOR_RETENTION) {
        return RetentionAwareStores.windowStore(settings, windowSize(), retainDuplicates());
      }
      class Timestamped extends VarveWindowStore implements TimestampedBytesStore {
        Timestamped() {
          super(Windows.this.settings, windowSize(), retainDuplicates());
        }
      }
      class WithHeaders extends Timestamped implements HeadersBytesStore {}
      return switch (settings.format()) {
        case PLAIN -> new VarveWindowStore(settings, windowSize(), retainDuplicates());
        case TIMESTAMPED -> new Timestamped();
        case HEADERS -> new WithHeaders();
      };
    }

    @Override
    public String name() {
      return settings.name();
    }

    @Override
    public String metricsScope() {
      return "varve-window";
    }

    @Override
    public long segmentIntervalMs() {
      return settings.segmentIntervalMs();
    }

    @Override
    public long windowSize() {
      return builtIn.windowSize();
    }

    @Override
    public boolean retainDuplicates() {
      return builtIn.retainDuplicates();
    }

    @Override
    public long retentionPeriod() {
      return settings.retentionMs();
    }
  }

  private static class Sessions implements SessionBytesStoreSupplier {
    private final SegmentedStore.Settings settings;

    Sessions(SegmentedStore.Settings settings) {
      this.settings = settings;
    }

    @Override
    public SessionStore<Bytes, byte[]> get() {
      if (KAFKA_ASKS_FOR_RETENTION) {
        return RetentionAwareStores.sessionStore(settings);
      }
      class WithHeaders extends VarveSessionStore implements HeadersBytesStore {
        WithHeaders() {
          super(Sessions.this.settings);
        }
      }
      return settings.format() == DslStoreFormat.HEADERS
          ? new WithHeaders()
          : new VarveSessionStore(settings);
    }

    @Override
    public String name() {
      return settings.name();
    }

    @Override
    public String metricsScope() {
      return "varve-session";
    }

    @Override
    public long segmentIntervalMs() {
      return settings.segmentIntervalMs();
    }

    @Override
    public long retentionPeriod() {
      return settings.retentionMs();
    }
  }
}
