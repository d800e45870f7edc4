package dev.varve.micrometer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Inspector;
import dev.varve.Varve;
import dev.varve.api.KeyspaceSize;
import dev.varve.api.Metric;
import dev.varve.disk.Disk;
import dev.varve.error.DiskFullException;
import dev.varve.task.SteppedScheduler;
import dev.varve.testkit.SimulatedDisk;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class VarveMetricsTest {
  @Test
  void theLargestKeyspacesAndTheReasonsHaveTags() {
    PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    try (Varve db = Varve.builder().openInMemory();
        VarveMetrics metrics = new VarveMetrics(db, "s")) {
      metrics.bindTo(registry);
      for (int i = 0; i < 50; i++) {
        db.keyspace("k" + i).put(new byte[] {1}, new byte[10]);
      }
      db.compact();
      KeyspaceSize largest = db.stats().keyspaceSizes(1).get(0);
      registry.scrape();
      assertThat(registry.scrape())
          .contains(
              "varve_keyspace_bytes{keyspace=\"%s\",store=\"s\"} %d.0"
                  .formatted(largest.name(), largest.bytes()),
              "varve_compacted_reason_bytes_total{reason=\"manual\",store=\"s\"} "
                  + db.stats().bytesCompacted());
      assertThat(registry.find("varve.keyspace.bytes").gauges()).hasSize(Metric.MAX_KEYSPACES);

      db.dropKeyspace(largest.name());
      registry.scrape();
      assertThat(registry.scrape()).doesNotContain('"' + largest.name() + '"');
    }
    assertThat(registry.getMeters()).isEmpty();
  }

  @Test
  void aPrometheusScrapeShowsTheWorkAndThenTheFailure() {
    PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    SimulatedDisk disk = new SimulatedDisk();
    byte[] key = {1};
    Varve db = Inspector.open(Varve.builder(), Path.of("/store"), disk, new SteppedScheduler());
    try (VarveMetrics metrics = new VarveMetrics(db, "orders")) {
      metrics.bindTo(registry);
      db.put(key, key);
      db.put(key, key);
      db.flush();
      assertThat(registry.scrape())
          .contains(
              "# TYPE varve_writes_total counter",
              "varve_writes_total{store=\"orders\"} 2.0",
              "varve_syncs_total{store=\"orders\"} 2.0",
              "varve_failed{store=\"orders\"} 0.0",
              "varve_stalled{reason=\"level0_stop\",store=\"orders\"} 0.0",
              "varve_table_bytes{store=\"orders\"} " + db.stats().tableBytes() + ".0");

      disk.setCapacity(0);
      assertThatThrownBy(() -> db.put(key, key)).isInstanceOf(DiskFullException.class);
      assertThat(registry.scrape()).contains("varve_failed{store=\"orders\"} 1.0");
      assertThatThrownBy(() -> new VarveMetrics(db, "orders").bindTo(registry))
          .hasMessageContaining("already");
      disk.setCapacity(Disk.UNLIMITED);
      db.close();
      assertThat(registry.scrape()).contains("varve_failed{store=\"orders\"} NaN");
    }
    assertThat(registry.scrape()).doesNotContain("varve");
  }
}
