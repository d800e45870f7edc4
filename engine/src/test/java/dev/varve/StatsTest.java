package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.api.CompactionReason;
import dev.varve.api.Durability;
import dev.varve.api.KeyspaceSize;
import dev.varve.api.Metric;
import dev.varve.api.Stats;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import javax.management.ObjectName;
import javax.management.openmbean.TabularData;
import org.junit.jupiter.api.Test;

/** Where a store's bytes are, and why they were rewritten. */
class StatsTest {
  private final Rig rig = new Rig();

  @Test
  void eachKeyspaceHasItsShareOfTheTablesAndItsLargeValues() {
    Varve db = rig.open(Varve.builder().manualCompaction());
    db.keyspace("empty");
    db.keyspace("large").put(key(1), Rig.randomBytes(1, 200_000));
    Rig.load(db, 1000, 400);
    db.flush();
    Stats stats = db.stats();
    List<KeyspaceSize> sizes = stats.keyspaceSizes(Integer.MAX_VALUE);
    assertThat(sizes).map(KeyspaceSize::name).containsExactly("large", "", "empty");
    assertThat(sizes.get(0).blobBytes()).isBetween(200_000L, stats.blobBytes());
    assertThat(sizes.get(1).bytes()).isBetween(stats.tableBytes() - 500, stats.tableBytes());
    assertThat(sizes.get(2).bytes()).isZero();
    assertThat(db.stats().minus(stats).blocksRead()).isZero();

    db.dropKeyspace("large");
    assertThat(db.stats().keyspaceSizes(1)).containsExactly(sizes.get(1));
    assertThatThrownBy(() -> stats.keyspaceSizes(-1)).hasMessageContaining("limit");
    db.close();
    assertThatThrownBy(() -> stats.keyspaceSizes(1)).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void theNamesAreReadOnlyWhenTheSizesAreAskedFor() {
    try (Varve db = rig.open(Varve.builder())) {
      db.keyspace("a").put(key(1), value(1));
    }
    try (Varve db = rig.open(Varve.builder().readOnly())) {
      assertThat(db.stats().cacheBytes()).isZero();
      assertThat(db.stats().keyspaceSizes(1).get(0).name()).isEqualTo("a");
      assertThat(db.stats().cacheBytes()).isPositive();
    }
  }

  @Test
  void theReasonsAddUpToAllThatWasCompactedAndAreSubtracted() {
    try (Varve db = rig.open(Varve.builder().memtableBytes(4096))) {
      Rig.load(db, 500, 500);
      db.awaitIdle();
      Stats before = db.stats();
      assertThat(Arrays.stream(CompactionReason.values()).mapToLong(before::bytesCompacted).sum())
          .isPositive()
          .isEqualTo(before.bytesCompacted());
      db.put(key(2), value(3));
      db.compact();
      Stats since = db.stats().minus(before);
      assertThat(since.bytesCompacted(CompactionReason.MANUAL)).isPositive();
      assertThat(Arrays.stream(CompactionReason.values()).mapToLong(since::bytesCompacted).sum())
          .isEqualTo(since.bytesCompacted());
    }
  }

  @Test
  void jmxShowsTheLargestKeyspacesTheLogAndTheReasons() throws Exception {
    var server = ManagementFactory.getPlatformMBeanServer();
    ObjectName name = new ObjectName("dev.varve:type=Store,name=sizes");
    try (Varve db = rig.open(Varve.builder().durability(Durability.LOGGED).jmx("sizes"))) {
      for (int i = 0; i < 50; i++) {
        db.keyspace("k" + i).put(key(1), Rig.randomBytes(i, i == 7 ? 5000 : 10));
      }
      assertThat((long) server.getAttribute(name, "TotalBytes"))
          .isGreaterThan(5000)
          .isEqualTo(server.getAttribute(name, "LogBytes"));
      db.compact();
      TabularData keyspaces = (TabularData) server.getAttribute(name, "KeyspaceBytes");
      assertThat(keyspaces.size()).isEqualTo(Metric.MAX_KEYSPACES);
      assertThat((long) keyspaces.get(new Object[] {"k7"}).get("bytes")).isGreaterThan(4000);
      TabularData reasons = (TabularData) server.getAttribute(name, "BytesCompactedByReason");
      assertThat(reasons.get(new Object[] {"MANUAL"}).get("bytes"))
          .isEqualTo(db.stats().bytesCompacted());
    }
  }
}
