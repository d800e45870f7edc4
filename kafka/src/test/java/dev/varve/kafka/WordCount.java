package dev.varve.kafka;

import java.io.IOException;
import java.io.StringReader;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.apache.kafka.streams.state.ValueAndTimestamp;

/** An application that counts words under exactly-once, and says what it is doing. */
final class WordCount {
  private WordCount() {}

  /**
   * The arguments are the broker, the application's id, the state directory, and any further
   * settings.
   */
  public static void main(String[] args) throws IOException {
    String id = args[1];
    Properties config = new Properties();
    config.putAll(
        Map.of(
            "bootstrap.servers",
            args[0],
            "application.id",
            id,
            "state.dir",
            args[2],
            "processing.guarantee",
            "exactly_once_v2",
            "dsl.store.suppliers.class",
            VarveStores.class,
            "statestore.cache.max.bytes",
            0,
            "session.timeout.ms",
            4000,
            "heartbeat.interval.ms",
            500,
            "acceptable.recovery.lag",
            Long.MAX_VALUE / 2,
            // So small that writes reach the disk long before they are committed.
            VarveStores.MEMORY_BUDGET_CONFIG,
            256 << 10));
    config.load(new StringReader(String.join("\n", Arrays.copyOfRange(args, 3, args.length))));

    AtomicLong counted = new AtomicLong();
    StreamsBuilder builder = new StreamsBuilder();
    builder.stream(id + "-lines", Consumed.with(Serdes.String(), Serdes.String()))
        .flatMapValues(line -> List.of(line.split(" ", -1)))
        .groupBy((key, word) -> word, Grouped.with(Serdes.String(), Serdes.String()))
        .count(Materialized.as("counts"))
        .toStream()
        .peek(
            (word, count) -> {
              if (counted.incrementAndGet() % 1000 == 0) {
                System.out.println("counted " + counted);
              }
            })
        .to(id + "-counts", Produced.with(Serdes.String(), Serdes.Long()));

    try (KafkaStreams streams = new KafkaStreams(builder.build(), config)) {
      AtomicLong restored = new AtomicLong();
      streams.setGlobalStateRestoreListener(new RestoreCount(restored));
      streams.setStateListener((now, before) -> System.out.println(now + " " + restored));
      streams.setUncaughtExceptionHandler(
          failure -> {
            failure.printStackTrace(System.out);
            Runtime.getRuntime().halt(1);
            return null;
          });
      streams.start();
      Child.awaitEndOfInput();
      Child.await("the stores to be open", () -> streams.state() == KafkaStreams.State.RUNNING);
      ReadOnlyKeyValueStore<String, ValueAndTimestamp<Long>> counts =
          streams.store(
              StoreQueryParameters.fromNameAndType(
                  "counts", QueryableStoreTypes.timestampedKeyValueStore()));
      try (var all = counts.all()) {
        all.forEachRemaining(
            entry -> System.out.println("holds " + entry.key + " " + entry.value.value()));
      }
    }
  }

  private record RestoreCount(AtomicLong records) implements StateRestoreListener {
    @Override
    public void onRestoreStart(TopicPartition changelog, String store, long start, long end) {}

    @Override
    public void onBatchRestored(TopicPartition changelog, String store, long offset, long count) {
      records.addAndGet(count);
    }

    @Override
    public void onRestoreEnd(TopicPartition changelog, String store, long total) {}
  }
}
