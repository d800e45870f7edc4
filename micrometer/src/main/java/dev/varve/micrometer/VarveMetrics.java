package dev.varve.micrometer;

import static java.util.Objects.requireNonNull;

import dev.varve.Varve;
import dev.varve.api.Metric;
import dev.varve.api.StallReason;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/**
 * Publishes every {@link Metric} of a store as {@code varve.}<i>name</i>, and {@code varve.stalled}
 * for each {@link StallReason}. All have the tag {@code store}. Close it with the store, which
 * removes its meters.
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
      bind(registry, stalled, tags.and("reason", reason.name().toLowerCase(Locale.ROOT)));
    }
  }

  private void bind(MeterRegistry registry, Metric metric, Tags all) {
    // Micrometer holds the store weakly, so the function must not refer to it.
    ToDoubleFunction<Varve> value =
        store -> {
          try {
            return metric.value().applyAsDouble(store.stats());
          } catch (IllegalStateException e) {
            return Double.NaN; // It has been closed.
          }
        };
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
