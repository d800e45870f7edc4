package dev.varve.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** SQL operators use state in ways of their own: with binary rows, and asynchronously if asked. */
@Tag("full")
class SqlTest {
  private static final String ORDERS =
      """
      CREATE TABLE orders (
        id BIGINT,
        buyer AS 'buyer-' || CAST(MOD(id * 7919, 1009) AS STRING),
        price AS MOD(id * 31, 97),
        at_time AS TO_TIMESTAMP_LTZ(id * 10, 3),
        WATERMARK FOR at_time AS at_time - INTERVAL '1' SECOND
      ) WITH (
        'connector' = 'datagen', 'rows-per-second' = '1000000', 'scan.parallelism' = '1',
        'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '6000')
      """;

  /** One query, so that one cluster runs them all. Each part has a name, a key and a number. */
  private static final String QUERY =
      """
      SELECT 'distinct', buyer, COUNT(DISTINCT price) FROM orders GROUP BY buyer
      UNION ALL
      SELECT 'retracted', CAST(n AS STRING), MAX(total)
        FROM (SELECT COUNT(*) n, SUM(price) total FROM orders GROUP BY buyer) GROUP BY n
      UNION ALL
      SELECT 'outer join', a.buyer, a.id * 10000 + COALESCE(b.id, 0)
        FROM orders a LEFT JOIN (SELECT * FROM orders WHERE price < 9) b ON a.buyer = b.buyer
      UNION ALL
      SELECT 'interval join', a.buyer, a.id * 10000 + b.id FROM orders a, orders b
        WHERE a.buyer = b.buyer AND b.at_time BETWEEN a.at_time AND a.at_time + INTERVAL '15' SECOND
      UNION ALL
      SELECT 'top', buyer, id
        FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY buyer ORDER BY price, id) n FROM orders)
        WHERE n <= 2
      UNION ALL
      SELECT 'latest', buyer, id
        FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY buyer ORDER BY at_time DESC) n FROM orders)
        WHERE n = 1
      UNION ALL
      SELECT 'hop', buyer, SUM(price)
        FROM HOP(TABLE orders, DESCRIPTOR(at_time), INTERVAL '10' SECOND, INTERVAL '30' SECOND)
        GROUP BY buyer, window_start, window_end
      UNION ALL
      SELECT 'over', buyer, SUM(price)
        OVER (PARTITION BY buyer ORDER BY at_time ROWS BETWEEN 2 PRECEDING AND CURRENT ROW)
        FROM orders
      UNION ALL
      SELECT 'pattern', buyer, rise FROM orders MATCH_RECOGNIZE (
        PARTITION BY buyer ORDER BY at_time MEASURES B.id - A.id + B.price AS rise
        PATTERN (A B) DEFINE B AS B.price > A.price)
      """;

  @TempDir Path temp;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void queriesGiveWhatTheyGiveOnRocksDb(boolean asyncState) throws Exception {
    Map<Row, Integer> expected = result(RunningJob.ROCKSDB, asyncState);
    assertThat(expected.keySet().stream().map(row -> row.getField(0)).distinct()).hasSize(9);
    assertThat(result(RunningJob.VARVE, asyncState)).isEqualTo(expected);
  }

  /** How often each row is left once all retractions are applied. */
  private Map<Row, Integer> result(String backend, boolean asyncState) throws Exception {
    Configuration config =
        RunningJob.config(backend, temp)
            .set(CoreOptions.DEFAULT_PARALLELISM, 1)
            .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofSeconds(1))
            .set(VarveOptions.MEMORY, MemorySize.ofMebiBytes(16))
            .set(ExecutionConfigOptions.IDLE_STATE_RETENTION, Duration.ofHours(1))
            .set(ExecutionConfigOptions.TABLE_EXEC_ASYNC_STATE_ENABLED, asyncState);
    TableEnvironment tables = TableEnvironment.create(config);
    tables.executeSql(ORDERS);
    Map<Row, Integer> rows = new HashMap<>();
    // The job ends with its input, so the iterator has nothing to close.
    tables
        .executeSql(QUERY)
        .collect()
        .forEachRemaining(
            row -> {
              boolean adds =
                  row.getKind() == RowKind.INSERT || row.getKind() == RowKind.UPDATE_AFTER;
              row.setKind(RowKind.INSERT);
              rows.merge(row, adds ? 1 : -1, Integer::sum);
            });
    rows.values().removeIf(count -> count == 0);
    return rows;
  }
}
