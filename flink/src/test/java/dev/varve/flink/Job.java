package dev.varve.flink;

import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.Collector;

/**
 * A job whose output depends on its state and on nothing else. Event {@code i} has the time {@code
 * i}. It is steered by files in a directory, so that its tasks may run in another process.
 *
 * @param span the length of a window, and the reach of a join or timer
 * @param until the output up to this time is summed up in the file {@code result}
 */
record Job(Kind kind, long keys, int payloadBytes, long span, long until) implements Serializable {
  enum Kind {
    /** Value, map and list state. */
    KEYED,
    /** An aggregation in tumbling windows. */
    WINDOW,
    /**
     * An interval join on text keys, which keeps each side in map state with a timer for each
     * event.
     */
    JOIN,
    /** Sessions that merge lists, sessions that reduce, and timers that are moved. */
    SESSIONS,
    ALL
  }

  /** Appears when the source has come to the time at which it is held. */
  static final String HELD = "held";

  /**
   * While this is missing, a source that is held only creeps on, so that checkpoints still pass.
   */
  static final String GO = "go";

  /** Makes a held source fail once. */
  static final String FAIL = "fail";

  /** The number of outputs, their checksum, and the wall clock when they were complete. */
  static final String RESULT = "result";

  /** The wall clock at the first event. */
  static final String STARTED = "started";

  /** Far enough past {@code until} for its watermark to have been sent. */
  long end() {
    return until + 200;
  }

  public static final class Event {
    public long key;
    public long time;
    public byte[] payload;
  }

  /** How many events there were, and the last of them. */
  public static final class Summary {
    public long count;
    public Event last;
  }

  JobGraph graph(Configuration config, Path control, long holdAt) {
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(config);
    DataStream<Event> events =
        env.fromSequence(0, Long.MAX_VALUE - 1)
            .setParallelism(1)
            .uid("numbers")
            .map(new Events(this, control.toString(), holdAt))
            .setParallelism(1)
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Event>forGenerator(context -> new EveryHundred())
                    .withTimestampAssigner((event, time) -> event.time));
    List<Kind> kinds =
        kind == Kind.ALL
            ? List.of(Kind.KEYED, Kind.WINDOW, Kind.JOIN, Kind.SESSIONS)
            : List.of(kind);
    kinds.stream()
        .map(each -> outputs(each, events))
        .reduce((a, b) -> union(a, b))
        .orElseThrow()
        .transform("digest", Types.VOID, new Digest(until, control.toString()))
        .setParallelism(1)
        .uid("digest");
    return env.getStreamGraph().getJobGraph();
  }

  @SuppressWarnings("unchecked") // Flink's varargs.
  private static DataStream<Long> union(DataStream<Long> a, DataStream<Long> b) {
    return a.union(b);
  }

  private DataStream<Long> outputs(Kind each, DataStream<Event> events) {
    Duration length = Duration.ofMillis(span);
    return switch (each) {
      case KEYED -> byKey(events).process(new Profiles()).uid("keyed");
      case WINDOW ->
          byKey(events)
              .window(TumblingEventTimeWindows.of(length))
              .aggregate(new Summarize())
              .uid("window");
      case JOIN ->
          side(events, 0)
              .intervalJoin(side(events, 1))
              .between(length.negated(), length)
              .process(new Pairs())
              .uid("join");
      default -> {
        var sessions = byKey(events).window(EventTimeSessionWindows.withGap(length));
        DataStream<Long> lists =
            sessions
                .apply(
                    (Long key, TimeWindow window, Iterable<Event> all, Collector<Long> out) ->
                        all.forEach(event -> out.collect(hash(event) + window.getEnd())),
                    Types.LONG)
                .uid("lists");
        DataStream<Long> latest =
            byKey(events)
                .window(EventTimeSessionWindows.withGap(length))
                .reduce((a, b) -> a.time > b.time ? a : b)
                .uid("reduce")
                .map(Job::hash);
        yield union(
            union(lists, latest), byKey(events).process(new Timeouts(span)).uid("timeouts"));
      }
    };
  }

  private static KeyedStream<Event, String> side(DataStream<Event> events, int parity) {
    return events
        .filter(event -> event.time % 2 == parity)
        .setParallelism(1)
        .keyBy(event -> "user-" + Long.toHexString(mix(event.key)), Types.STRING);
  }

  private static KeyedStream<Event, Long> byKey(DataStream<Event> events) {
    return events.keyBy(event -> event.key, Types.LONG);
  }

  private static long mix(long number) {
    return new SplittableRandom(number).nextLong();
  }

  private static long hash(Event event) {
    return 31 * (31 * event.key + event.time) + ByteBuffer.wrap(event.payload).getLong();
  }

  /** Written under another name first, so that a reader never sees a part. */
  private static void publish(String directory, String name, String text) throws IOException {
    Files.move(
        Files.writeString(Path.of(directory, name + ".new"), text),
        Path.of(directory, name),
        StandardCopyOption.ATOMIC_MOVE);
  }

  /** Keys are drawn evenly. Half of a payload is random, and the other half repeats that. */
  private record Events(Job job, String control, long holdAt) implements MapFunction<Long, Event> {
    @Override
    public Event map(Long time) throws IOException, InterruptedException {
      if (time == 0) {
        publish(control, STARTED, String.valueOf(System.currentTimeMillis()));
      }
      if (time >= holdAt && (time >= job.end() || !Files.exists(Path.of(control, GO)))) {
        publish(control, HELD, "");
        if (Files.deleteIfExists(Path.of(control, FAIL))) {
          throw new IOException("a failure on purpose");
        }
        Thread.sleep(5);
      }
      SplittableRandom random = new SplittableRandom(mix(time));
      Event event = new Event();
      event.time = time;
      event.key = random.nextLong(job.keys);
      byte[] half = new byte[job.payloadBytes / 2];
      random.nextBytes(half);
      event.payload = ByteBuffer.allocate(2 * half.length).put(half).put(half).array();
      return event;
    }
  }

  /** Watermarks by the clock would fire timers at other places in each run. */
  private static final class EveryHundred implements WatermarkGenerator<Event> {
    @Override
    public void onEvent(Event event, long time, WatermarkOutput out) {
      if (time % 100 == 99) {
        out.emitWatermark(new Watermark(time));
      }
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput out) {}
  }

  /**
   * Each event reads and writes a value and a map's entry, and adds to a list, which every eighth
   * drains.
   */
  private static final class Profiles extends KeyedProcessFunction<Long, Event, Long> {
    private static final long serialVersionUID = 1;
    private transient ValueState<Summary> summary;
    private transient MapState<Integer, Long> counts;
    private transient ListState<Long> times;

    @Override
    public void open(OpenContext context) {
      summary = getRuntimeContext().getState(new ValueStateDescriptor<>("summary", Summary.class));
      counts =
          getRuntimeContext()
              .getMapState(new MapStateDescriptor<>("counts", Types.INT, Types.LONG));
      times = getRuntimeContext().getListState(new ListStateDescriptor<>("times", Types.LONG));
    }

    @Override
    public void processElement(
        Event event, KeyedProcessFunction<Long, Event, Long>.Context context, Collector<Long> out)
        throws Exception {
      Summary seen = Objects.requireNonNullElseGet(summary.value(), Summary::new);
      long output = seen.last == null ? 0 : hash(seen.last);
      seen.count++;
      seen.last = event;
      summary.update(seen);
      int bucket = (int) (event.time % 8);
      long count = 1 + Objects.requireNonNullElse(counts.get(bucket), 0L);
      counts.put(bucket, count);
      times.add(event.time);
      if (bucket == 0) {
        for (long time : times.get()) {
          output = 31 * output + time;
        }
        times.clear();
      }
      out.collect(31 * (31 * output + count) + seen.count);
    }
  }

  private record Summarize() implements AggregateFunction<Event, Summary, Long> {
    @Override
    public Summary createAccumulator() {
      return new Summary();
    }

    @Override
    public Summary add(Event event, Summary summary) {
      summary.count++;
      summary.last = event;
      return summary;
    }

    @Override
    public Long getResult(Summary summary) {
      return 31 * hash(summary.last) + summary.count;
    }

    @Override
    public Summary merge(Summary a, Summary b) {
      throw new UnsupportedOperationException("tumbling windows do not merge");
    }
  }

  private static final class Pairs extends ProcessJoinFunction<Event, Event, Long> {
    private static final long serialVersionUID = 1;

    @Override
    public void processElement(
        Event left,
        Event right,
        ProcessJoinFunction<Event, Event, Long>.Context context,
        Collector<Long> out) {
      out.collect(31 * hash(left) + hash(right));
    }
  }

  /** Each event puts its key's timer off. */
  private static final class Timeouts extends KeyedProcessFunction<Long, Event, Long> {
    private static final long serialVersionUID = 1;
    private final long span;
    private transient ValueState<Long> deadline;

    Timeouts(long span) {
      this.span = span;
    }

    @Override
    public void open(OpenContext context) {
      deadline = getRuntimeContext().getState(new ValueStateDescriptor<>("deadline", Types.LONG));
    }

    @Override
    public void processElement(
        Event event, KeyedProcessFunction<Long, Event, Long>.Context context, Collector<Long> out)
        throws IOException {
      if (deadline.value() != null) {
        context.timerService().deleteEventTimeTimer(deadline.value());
      }
      deadline.update(event.time + span);
      context.timerService().registerEventTimeTimer(event.time + span);
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<Long> out) {
      deadline.clear();
      out.collect(31 * context.getCurrentKey() + time);
    }
  }

  /**
   * Counts and sums the outputs, in a way that their order does not matter. It is checkpointed too.
   */
  private static final class Digest extends AbstractStreamOperator<Void>
      implements OneInputStreamOperator<Long, Void> {
    private static final long serialVersionUID = 1;
    private final long until;
    private final String control;
    private transient ListState<long[]> stored;
    private final long[] countAndSum = new long[2];
    private boolean published;

    Digest(long until, String control) {
      this.until = until;
      this.control = control;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
      stored =
          context
              .getOperatorStateStore()
              .getListState(new ListStateDescriptor<>("digest", long[].class));
      stored.get().forEach(restored -> System.arraycopy(restored, 0, countAndSum, 0, 2));
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
      stored.update(List.of(countAndSum.clone()));
    }

    @Override
    public void processElement(StreamRecord<Long> output) {
      if (output.getTimestamp() <= until) {
        countAndSum[0]++;
        countAndSum[1] += mix(output.getValue());
      }
    }

    @Override
    public void processWatermark(org.apache.flink.streaming.api.watermark.Watermark watermark)
        throws IOException {
      if (!published && watermark.getTimestamp() >= until) {
        published = true;
        publish(
            control,
            RESULT,
            countAndSum[0] + " " + countAndSum[1] + "\n" + System.currentTimeMillis());
      }
    }
  }
}
