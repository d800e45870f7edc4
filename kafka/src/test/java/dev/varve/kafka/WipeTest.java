package dev.varve.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.function.Consumer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Which stores are wiped when an exactly-once task restarts, under Kafka's own state manager. The
 * test driver restores nothing, so a wiped store stays empty.
 */
class WipeTest {
  private static final String TASK = "app/0_0";

  @TempDir Path temp;
  private int runs;

  @Test
  void aKillWipesTheLoggedStoreAndSparesItsUnloggedNeighbour() throws IOException {
    runAndKill(true, WipeTest::send);
    runAndKill(
        true,
        driver -> {
          assertThat(driver.getKeyValueStore("main").get("k")).isNull();
          assertThat(driver.getKeyValueStore("unlogged").get("k")).isEqualTo("v");
        });
  }

  @Test
  void aStoreWhoseLoggingWasTurnedOffIsKept() throws IOException {
    runAndKill(true, WipeTest::send);
    runAndKill(
        false, driver -> assertThat(driver.getKeyValueStore("main").get("k")).isEqualTo("v"));
  }

  @Test
  void rocksDbStateDoesNotWipeAStoreWhoseLoggingWasTurnedOff() throws IOException {
    runAndKill(true, WipeTest::send);
    Files.createDirectories(stateDirectory().resolve(TASK).resolve("rocksdb/main"));
    runAndKill(
        false, driver -> assertThat(driver.getKeyValueStore("main").get("k")).isEqualTo("v"));
  }

  @Test
  void aNewLoggedStoreDoesNotCostTheTaskItsDirectory() throws IOException {
    runAndKill(false, WipeTest::send);
    Path main = stateDirectory().resolve(TASK).resolve("varve/main");
    Files.move(main, temp.resolve("removed"));
    runAndKill(
        true, driver -> assertThat(driver.getKeyValueStore("unlogged").get("k")).isEqualTo("v"));
  }

  @Test
  void aChangeOfFormatDoesNotAdviseDeletingTheOnlyCopy() {
    Task task = new Task(temp, StreamsConfig.EXACTLY_ONCE_V2);
    var plain = VarveStores.keyValueStore("s").get();
    plain.init(task, plain);
    plain.commit(Map.of());
    plain.close();
    var timestamped = VarveStores.timestampedKeyValueStore("s").get();
    assertThatThrownBy(() -> timestamped.init(task, timestamped))
        .hasMessageContaining("no changelog")
        .hasMessageNotContaining("delete");
  }

  private Path stateDirectory() {
    return temp.resolve("run" + runs);
  }

  /** The next run starts on a copy of the files as they are before the driver closes. */
  private void runAndKill(boolean mainIsLogged, Consumer<TopologyTestDriver> work)
      throws IOException {
    Topology topology =
        new Topology()
            .addSource(
                "source", Serdes.String().deserializer(), Serdes.String().deserializer(), "input")
            .addProcessor("writer", Writer::new, "source")
            .addStateStore(store("main", mainIsLogged), "writer")
            .addStateStore(store("unlogged", false), "writer");
    Path directory = stateDirectory();
    Properties config = new Properties();
    config.put(StreamsConfig.APPLICATION_ID_CONFIG, "app");
    config.put(StreamsConfig.STATE_DIR_CONFIG, directory.toString());
    config.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
    try (TopologyTestDriver driver = new TopologyTestDriver(topology, config)) {
      work.accept(driver);
      runs++;
      Files.createDirectories(stateDirectory().resolve("app"));
      new Task(directory.resolve(TASK), StreamsConfig.EXACTLY_ONCE_V2)
          .afterKill(stateDirectory().resolve(TASK), StreamsConfig.EXACTLY_ONCE_V2);
    }
  }

  private static StoreBuilder<?> store(String name, boolean logged) {
    var builder =
        Stores.keyValueStoreBuilder(
            VarveStores.keyValueStore(name), Serdes.String(), Serdes.String());
    return logged ? builder : builder.withLoggingDisabled();
  }

  /** The driver commits after the record, and a store's first commit reaches the disk at once. */
  private static void send(TopologyTestDriver driver) {
    driver
        .createInputTopic("input", new StringSerializer(), new StringSerializer())
        .pipeInput("k", "v");
  }

  private static final class Writer implements Processor<String, String, Void, Void> {
    private ProcessorContext<Void, Void> context;

    @Override
    public void init(ProcessorContext<Void, Void> given) {
      context = given;
    }

    @Override
    public void process(Record<String, String> record) {
      for (String name : new String[] {"main", "unlogged"}) {
        KeyValueStore<String, String> store = context.getStateStore(name);
        store.put(record.key(), record.value());
      }
    }
  }
}
