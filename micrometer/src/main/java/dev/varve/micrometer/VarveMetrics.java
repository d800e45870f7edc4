package dev.varve.micrometer;

import static java.util.Objects.requireNonNull;

import dev.varve.Varve;
import dev.varve.api.CompactionReason;
import dev.varve.api.KeyspaceSize;
import dev.varve.api.Metric;
import dev.varve.api.StallReason;
import dev.varve.api.Stats;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/**
 * Publishes every {@link Metric} of a store as {@code varve.}<i>name</i>, and {@code varve.stalled}
 * for each {@link StallReason}, and {@link Metric#compactedFor} each {@link CompactionReason}. All
 * have the tag {@code store}. Close it with the store, which removes its meters.
 *
 * <p>{@code varve.keyspace.bytes} has the tag {@code keyspace}, for the {@link
 * Metric#MAX_KEYSPACES} largest. Those gauges are brought up to date whenever {@code
 * varve.keyspaces.shown} is read, so they can be one scrape behind.
 */
public final class VarveMetrics implements MeterBinder, AutoCloseable {
  private final Varve db;
  private final Tags tags;
  private final List<Runnable> removals = new ArrayList<>();

  /** {@code store} tells this store's meters from those of others. */
  public VarveMetrics(Varve db, String store) {
    this.db = requireNonNull(db, "db");
    this.tags = Tags.of("store", store);
  }

  @Override
  public synchronized void bindTo(MeterRegistry registry) {
    // A registry would keep the old meters, and this store would go unwatched.
    if (registry.find("varve.failed").tags(tags).gauge() != null) {
      throw new IllegalArgumentException(
          "the registry has the meters of "
              + tags
              + " already; close the VarveMetrics that added them");
    }
    Metric.ALL.forEach(metric -> bind(registry, metric, tags));
    for (StallReason reason : StallReason.values()) {
      Metric stalled =
          new Metric(
              "stalled",
              false,
              "1 while writers are held back for this reason",
              stats -> stats.stallReason().equals(Optional.of(reason)) ? 1 : 0);
      bind(registry, stalled, tagsFor(reason));
    }
    for (CompactionReason reason : CompactionReason.values()) {
      bind(registry, Metric.compactedFor(reason), tagsFor(reason));
    }
    KeyspaceGauges keyspaces = new KeyspaceGauges(registry, tags);
    // Micrometer has no hook for the start of a scrape, so the reading of one gauge serves as that.
    String description = "The keyspaces that have a gauge of their size";
    bind(registry, new Metric("keyspaces.shown", false, description, keyspaces::refresh), tags);
    removals.add(keyspaces::close);
  }

  private Tags tagsFor(Enum<?> reason) {
    return tags.and("reason", reason.name().toLowerCase(Locale.ROOT));
  }

  /** A gauge for each of the largest keyspaces. One pass over the store serves them all. */
  private static final class KeyspaceGauges {
    private final MultiGauge gauges;
    private volatile Map<String, Long> bytes = Map.of();
    private boolean closed;

    KeyspaceGauges(MeterRegistry registry, Tags tags) {
      gauges =
          MultiGauge.builder("varve.keyspace.bytes")
              .description("The size of a keyspace's tables and large values")
              .tags(tags)
              .register(registry);
    }

    synchronized int refresh(Stats stats) {
      if (!closed) {
        bytes =
            stats.keyspaceSizes(Metric.MAX_KEYSPACES).stream()
                .collect(Collectors.toMap(KeyspaceSize::name, KeyspaceSize::bytes));
        gauges.register(bytes.keySet().stream().<MultiGauge.Row<?>>map(this::rowOf).toList());
      }
      return bytes.size();
    }

    private MultiGauge.Row<?> rowOf(String name) {
      return MultiGauge.Row.of(Tags.of("keyspace", name), () -> bytes.getOrDefault(name, 0L));
    }

    synchronized void close() {
      closed = true;
      gauges.register(List.of());
    }
  }

  private void bind(MeterRegistry registry, Metric metric, Tags all) {
    // Micrometer holds the store weakly, so the function must not refer to it.
    ToDoubleFunction<Varve> value = store -> metric.read(store::stats);
    String name = "varve." + metric.name();
    Meter meter =
        metric.isCounter()
            ? FunctionCounter.builder(name, db, value)
                .description(metric.description())
                .tags(all)
                .register(registry)
            : Gauge.builder(name, db, value)
                .description(metric.description())
                .tags(all)
                .register(registry);
    removals.add(() -> registry.remove(meter));
  }

  @Override
  public synchronized void close() {
    removals.forEach(Runnable::run);
    removals.clear();
  }
}
