package dev.varve.micrometer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Inspector;
import dev.varve.Varve;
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
