package dev.varve.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.state.internals.WithRetentionPeriod;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Kafka 4.4 asks a store for its retention, and leaves older records out of a full restore. */
class RetentionTest {
  @ParameterizedTest
  @CsvSource({
    "WINDOWS_AND_SESSIONS, default",
    "WINDOWS_AND_SESSIONS, headers",
    "OUTER_STREAM_JOIN, default",
    "OUTER_STREAM_JOIN, headers"
  })
  void kafkaLearnsTheSameRetentionAsFromTheBuiltInStores(
      Topologies topology, String format, @TempDir Path temp) {
    var settings = Map.of(StreamsConfig.DSL_STORE_FORMAT_CONFIG, format);
    try (var varve = new Application(temp.resolve("varve"), settings).onVarve();
        var builtIn = new Application(temp.resolve("built-in"), settings)) {
      Map<String, Long> expected = retentions(builtIn, topology);
      assertThat(expected.values()).filteredOn(retention -> retention > 0).hasSize(2);
      assertThat(retentions(varve, topology)).isEqualTo(expected);
    }
  }

  private static Map<String, Long> retentions(Application app, Topologies topology) {
    return app.start(topology.topology(() -> {})).getAllStateStores().entrySet().stream()
        .collect(
            Collectors.toMap(
                Map.Entry::getKey,
                store -> WithRetentionPeriod.resolveRetentionPeriod(store.getValue())));
  }
}
