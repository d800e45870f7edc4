package dev.varve.kafka;

import java.io.StringReader;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Materialized;

/** One timed run of the benchmark: a real application that sums the amounts of each key. */
final class Aggregation {
  static final String INPUT = "amounts";

  private Aggregation() {}

  /**
   * The arguments are the broker, the state directory, the number of records, and any further
   * settings.
   */
  public static void main(String[] args) throws Exception {
    Properties config = new Properties();
    config.putAll(
        Map.of(
            "bootstrap.servers",
            args[0],
            "application.id",
            Path.of(args[1]).getFileName().toString(),
            "state.dir",
            args[1],
            "statestore.cache.max.bytes",
            0));
    config.load(new StringReader(String.join("\n", Arrays.copyOfRange(args, 3, args.length))));
    Clock clock = new Clock(Long.parseLong(args[2]));
    StreamsBuilder builder = new StreamsBuilder();
    builder.stream(INPUT, Consumed.with(Serdes.String(), Serdes.Long()))
        .groupByKey()
        .reduce(Long::sum, Materialized.as("sums"))
        .toStream()
        .foreach(clock::count);

    try (KafkaStreams streams = new KafkaStreams(builder.build(), config)) {
      streams.start();
      Child.await(
          "the input", () -> clock.isDone || streams.state().hasStartedOrFinishedShuttingDown());
    }
    System.out.println("result " + clock.nanos + " " + clock.checksum);
  }

  /** Used by the one stream thread. The checksum covers every sum along the way. */
  private static final class Clock {
    private final long records;
    private long seen;
    private long start;
    long nanos;
    long checksum;
    volatile boolean isDone;

    Clock(long records) {
      this.records = records;
    }

    void count(String key, long sum) {
      checksum += sum * key.charAt(key.length() - 1);
      if (seen++ == 0) {
        start = System.nanoTime();
      }
      if (seen == records) {
        nanos = System.nanoTime() - start;
        isDone = true;
      }
    }
  }
}
