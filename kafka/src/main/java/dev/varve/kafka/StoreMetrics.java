package dev.varve.kafka;

import dev.varve.Varve;
import dev.varve.api.CompactionReason;
import dev.varve.api.Metric;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.metrics.MeasurableStat;
import org.apache.kafka.common.metrics.MetricConfig;
import org.apache.kafka.common.metrics.Sensor;
import org.apache.kafka.streams.StreamsMetrics;
import org.apache.kafka.streams.processor.TaskId;

/**
 * Publishes each {@link Metric} of a store among the application's Kafka metrics, until it is
 * closed.
 */
final class StoreMetrics implements AutoCloseable {
  private static final String GROUP = "stream-varve-metrics";

  private final StreamsMetrics metrics;
  private final Sensor sensor;

  StoreMetrics(StreamsMetrics metrics, TaskId task, String store, Varve db) {
    this.metrics = metrics;
    this.sensor = metrics.addSensor(GROUP + "." + task + "." + store, Sensor.RecordingLevel.INFO);
    Map<String, String> tags = Map.of("task-id", task.toString(), "varve-state-id", store);
    Metric.ALL.forEach(metric -> add(db, metric, tags));
    for (CompactionReason reason : CompactionReason.values()) {
      Map<String, String> withReason = new HashMap<>(tags);
      withReason.put("reason", reason.name().toLowerCase(Locale.ROOT));
      add(db, Metric.compactedFor(reason), withReason);
    }
  }

  private void add(Varve db, Metric metric, Map<String, String> tags) {
    String name = metric.name().replace('.', '-') + (metric.isCounter() ? "-total" : "");
    sensor.add(new MetricName(name, GROUP, metric.description(), tags), new Reading(db, metric));
  }

  /** The public way to a gauge is a statistic of a sensor that ignores what is recorded. */
  private record Reading(Varve db, Metric metric) implements MeasurableStat {
    @Override
    public void record(MetricConfig config, double value, long timeMs) {}

    @Override
    public double measure(MetricConfig config, long nowMs) {
      return metric.read(db::stats);
    }
  }

  @Override
  public void close() {
    metrics.removeSensor(sensor);
  }
}
