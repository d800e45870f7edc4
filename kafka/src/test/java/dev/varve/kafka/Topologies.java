package dev.varve.kafka;

import java.time.Duration;
import java.util.List;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;

/**
 * Topologies from the topics "left" and "right" to "out", with each kind of store that the DSL
 * makes.
 */
enum Topologies {
  COUNT_AND_REGROUP {
    @Override
    KStream<String, ?> build(StreamsBuilder builder) {
      return builder.<String, String>stream("left")
          .groupByKey()
          .count(Materialized.as("counts"))
          .groupBy((key, count) -> KeyValue.pair("n" + count % 3, key))
          .count()
          .toStream();
    }
  },
  TABLE_JOIN {
    @Override
    KStream<String, ?> build(StreamsBuilder builder) {
      return builder
          .<String, String>table("left")
          .outerJoin(
              builder.<String, String>table("right"), Topologies::both, Materialized.as("joined"))
          .toStream();
    }
  },
  /** It finds the keys that refer to one with a prefix scan. */
  FOREIGN_KEY_JOIN {
    @Override
    KStream<String, ?> build(StreamsBuilder builder) {
      return builder
          .<String, String>table("left")
          .leftJoin(builder.<String, String>table("right"), value -> value, Topologies::both)
          .toStream();
    }
  },
  /** It keeps unmatched records in a plain store, beside two window stores. */
  OUTER_STREAM_JOIN {
    @Override
    KStream<String, ?> build(StreamsBuilder builder) {
      return builder.<String, String>stream("left")
          .outerJoin(
              builder.<String, String>stream("right"),
              Topologies::both,
              JoinWindows.ofTimeDifferenceAndGrace(Duration.ofSeconds(5), Duration.ofSeconds(10)));
    }
  },
  GLOBAL_TABLE {
    @Override
    KStream<String, ?> build(StreamsBuilder builder) {
      return builder.<String, String>stream("left")
          .leftJoin(
              builder.<String, String>globalTable("right"),
              (key, value) -> value,
              Topologies::both);
    }
  },
  HOPPING_ON_CLOSE {
    @Override
    KStream<String, ?> build(StreamsBuilder builder) {
      return flat(
          grouped(builder)
              .windowedBy(
                  TimeWindows.ofSizeAndGrace(Duration.ofSeconds(30), Duration.ofSeconds(10))
                      .advanceBy(Duration.ofSeconds(10)))
              .emitStrategy(EmitStrategy.onWindowClose())
              .count());
    }
  },
  SLIDING {
    @Override
    KStream<String, ?> build(StreamsBuilder builder) {
      var windows =
          grouped(builder)
              .windowedBy(
                  SlidingWindows.ofTimeDifferenceAndGrace(
                      Duration.ofSeconds(20), Duration.ofSeconds(10)));
      return flat(windows.count())
          .merge(flat(windows.emitStrategy(EmitStrategy.onWindowClose()).count()));
    }
  },
  SESSIONS_ON_CLOSE {
    @Override
    KStream<String, ?> build(StreamsBuilder builder) {
      return flat(
          grouped(builder)
              .windowedBy(
                  SessionWindows.ofInactivityGapAndGrace(
                      Duration.ofSeconds(10), Duration.ofSeconds(20)))
              .emitStrategy(EmitStrategy.onWindowClose())
              .count());
    }
  },
  WINDOWS_AND_SESSIONS {
    @Override
    KStream<String, ?> build(StreamsBuilder builder) {
      var windows =
          builder.<String, String>stream("left")
              .groupByKey()
              .windowedBy(
                  TimeWindows.ofSizeAndGrace(Duration.ofSeconds(50), Duration.ofSeconds(10)))
              .count();
      var sessions =
          builder.<String, String>stream("right")
              .groupByKey()
              .windowedBy(
                  SessionWindows.ofInactivityGapAndGrace(
                      Duration.ofSeconds(20), Duration.ofSeconds(10)))
              .count();
      return windows
          .toStream()
          .merge(sessions.toStream())
          .map((window, count) -> KeyValue.pair(window.key(), window + "=" + count))
          .toTable(Materialized.as("latest"))
          .toStream();
    }
  };

  abstract KStream<String, ?> build(StreamsBuilder builder);

  /** The action runs for each result, before it is sent. */
  Topology topology(Runnable onResult) {
    StreamsBuilder builder = new StreamsBuilder();
    build(builder)
        .peek((key, value) -> onResult.run())
        .mapValues(value -> String.valueOf(value))
        .to("out");
    return builder.build();
  }

  private static KGroupedStream<String, String> grouped(StreamsBuilder builder) {
    return builder.<String, String>stream(List.of("left", "right")).groupByKey();
  }

  private static KStream<String, String> flat(KTable<Windowed<String>, Long> counts) {
    return counts
        .toStream()
        .map((window, count) -> KeyValue.pair(window.key(), window + "=" + count));
  }

  private static String both(String left, String right) {
    return left + "+" + right;
  }
}
