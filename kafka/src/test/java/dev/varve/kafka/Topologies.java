package dev.varve.kafka;

import java.time.Duration;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.TimeWindows;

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
              JoinWindows.ofTimeDifferenceAndGrace(Duration.ofMillis(50), Duration.ofMillis(100)));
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
  WINDOWS_AND_SESSIONS {
    @Override
    KStream<String, ?> build(StreamsBuilder builder) {
      var windows =
          builder.<String, String>stream("left")
              .groupByKey()
              .windowedBy(TimeWindows.ofSizeAndGrace(Duration.ofMillis(500), Duration.ofSeconds(1)))
              .count();
      var sessions =
          builder.<String, String>stream("right")
              .groupByKey()
              .windowedBy(
                  SessionWindows.ofInactivityGapAndGrace(
                      Duration.ofMillis(200), Duration.ofSeconds(1)))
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

  Topology topology() {
    StreamsBuilder builder = new StreamsBuilder();
    build(builder).mapValues(value -> String.valueOf(value)).to("out");
    return builder.build();
  }

  private static String both(String left, String right) {
    return left + "+" + right;
  }
}
