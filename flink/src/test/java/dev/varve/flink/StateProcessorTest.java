package dev.varve.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.state.api.OperatorIdentifier;
import org.apache.flink.state.api.OperatorTransformation;
import org.apache.flink.state.api.SavepointReader;
import org.apache.flink.state.api.SavepointWriter;
import org.apache.flink.state.api.functions.KeyedStateBootstrapFunction;
import org.apache.flink.state.api.functions.KeyedStateReaderFunction;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The State Processor API runs a backend outside a streaming task, to write or read a savepoint.
 */
@Tag("full")
class StateProcessorTest {
  private static final OperatorIdentifier OPERATOR = OperatorIdentifier.forUid("squares");
  private static final int KEYS = 300;

  @TempDir Path temp;

  @ParameterizedTest
  @CsvSource({
    RunningJob.VARVE + "," + RunningJob.VARVE,
    RunningJob.VARVE + "," + RunningJob.ROCKSDB,
    RunningJob.ROCKSDB + "," + RunningJob.VARVE
  })
  void whatOneBackendWritesTheOtherReads(String writer, String reader) throws Exception {
    String savepoint = temp.resolve("savepoint").toUri().toString();
    StreamExecutionEnvironment writing = environment(writer);
    SavepointWriter.newSavepoint(writing, 128)
        .withOperator(
            OPERATOR,
            OperatorTransformation.bootstrapWith(writing.fromSequence(0, 2 * KEYS - 1))
                .keyBy(number -> number % KEYS, Types.LONG)
                .transform(new Writer()))
        .write(savepoint);
    writing.execute();

    List<String> read =
        SavepointReader.read(environment(reader), savepoint)
            .readKeyedState(OPERATOR, new Reader())
            .executeAndCollect(2 * KEYS);
    assertThat(read)
        .containsExactlyInAnyOrderElementsOf(
            LongStream.range(0, KEYS)
                .mapToObj(
                    key -> describe(key, key * key + (key + KEYS) * (key + KEYS), /* timers= */ 2))
                .toList());
  }

  private StreamExecutionEnvironment environment(String backend) {
    Configuration config = RunningJob.config(backend, temp);
    config.removeConfig(CheckpointingOptions.CHECKPOINTING_INTERVAL);
    return StreamExecutionEnvironment.createLocalEnvironment(2, config);
  }

  private static MapStateDescriptor<Long, Long> squares() {
    return new MapStateDescriptor<>("squares", Types.LONG, Types.LONG);
  }

  private static String describe(long key, long sum, int timers) {
    return key + ": " + sum + ", " + timers + " timers";
  }

  private static final class Writer extends KeyedStateBootstrapFunction<Long, Long> {
    private static final long serialVersionUID = 1;

    @Override
    public void processElement(Long number, KeyedStateBootstrapFunction<Long, Long>.Context context)
        throws Exception {
      getRuntimeContext().getMapState(squares()).put(number, number * number);
      context.timerService().registerEventTimeTimer(number);
    }
  }

  private static final class Reader extends KeyedStateReaderFunction<Long, String> {
    private static final long serialVersionUID = 1;
    private transient MapState<Long, Long> squares;

    @Override
    public void open(OpenContext context) {
      squares = getRuntimeContext().getMapState(squares());
    }

    @Override
    public void readKey(Long key, KeyedStateReaderFunction.Context context, Collector<String> out)
        throws Exception {
      long sum = 0;
      for (long square : squares.values()) {
        sum += square;
      }
      out.collect(describe(key, sum, context.registeredEventTimeTimers().size()));
    }
  }
}
