package dev.varve.kafka;

import java.io.StringReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.StateRestoreListener;

/**
 * One timed run of the benchmark: a real application, from its first record to its last, or its
 * restore.
 */
final class TimedApplication implements StateRestoreListener {
  static final String INPUT = "amounts";
  private static final Duration WINDOW = Duration.ofMinutes(10);
  private static final Duration GRACE = Duration.ofMinutes(1);

  enum Work {
    SUM,
    WINDOW,
    SESSION,
    JOIN,
    SUM_EXACTLY_ONCE;

    KStream<?, Long> apply(KStream<String, Long> amounts) {
      return switch (this) {
        case SUM, SUM_EXACTLY_ONCE ->
            amounts.groupByKey().reduce(Long::sum, Materialized.as("sums")).toStream();
        case WINDOW ->
            amounts
                .groupByKey()
                .windowedBy(TimeWindows.ofSizeAndGrace(TimedApplication.WINDOW, GRACE))
                .count()
                .toStream();
        case SESSION ->
            amounts
                .groupByKey()
                .windowedBy(SessionWindows.ofInactivityGapAndGrace(TimedApplication.WINDOW, GRACE))
                .count()
                .toStream();
        // Both sides come from one topic, so that their order, and with it the result, is the same
        // in every run.
        case JOIN ->
            amounts
                .filter((key, amount) -> amount % 2 == 0)
                .join(
                    amounts.filter((key, amount) -> amount % 2 != 0),
                    Long::sum,
                    JoinWindows.ofTimeDifferenceAndGrace(
                        TimedApplication.WINDOW.dividedBy(2), GRACE),
                    StreamJoined.with(Serdes.String(), Serdes.Long(), Serdes.Long()));
      };
    }
  }

  // One thread at a time writes these.
  private volatile long startNanos;
  private volatile long endNanos;
  private long seen;
  private long checksum;

  private TimedApplication() {}

  /**
   * The arguments are the broker, the state directory, the work, the number of records or 0 for a
   * restore, and any further settings.
   */
  public static void main(String[] args) throws Exception {
    Work work = Work.valueOf(args[2]);
    long records = Long.parseLong(args[3]);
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
            0,
            "session.timeout.ms",
            10_000));
    if (work == Work.SUM_EXACTLY_ONCE) {
      config.putAll(
          Map.of(
              "processing.guarantee", "exactly_once_v2", "enable.transactional.statestores", true));
    }
    config.load(new StringReader(String.join("\n", Arrays.copyOfRange(args, 4, args.length))));

    TimedApplication run = new TimedApplication();
    StreamsBuilder builder = new StreamsBuilder();
    work.apply(
            builder.stream(INPUT, Consumed.with(Serdes.String(), Serdes.Long()))
                .peek((key, amount) -> run.count(records)))
        .foreach((key, result) -> run.checksum += result == null ? 1 : result * key.hashCode());
    try (KafkaStreams streams = new KafkaStreams(builder.build(), config)) {
      if (records == 0) {
        streams.setGlobalStateRestoreListener(run);
      }
      streams.start();
      Child.await(
          "the input",
          () ->
              (run.endNanos != 0 && streams.state() == KafkaStreams.State.RUNNING)
                  || streams.state().hasStartedOrFinishedShuttingDown());
    }
    System.out.println("result " + (run.endNanos - run.startNanos) + " " + run.checksum);
  }

  private void count(long records) {
    if (seen++ == 0 && records > 0) {
      startNanos = System.nanoTime();
    }
    if (seen == records) {
      endNanos = System.nanoTime();
    }
  }

  @Override
  public void onRestoreStart(TopicPartition changelog, String store, long start, long end) {
    if (startNanos == 0) {
      startNanos = System.nanoTime();
    }
  }

  @Override
  public void onBatchRestored(TopicPartition changelog, String store, long offset, long count) {
    checksum += count;
  }

  @Override
  public void onRestoreEnd(TopicPartition changelog, String store, long total) {
    endNanos = System.nanoTime();
  }
}
