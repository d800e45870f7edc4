package dev.varve;

import static dev.varve.testkit.Samples.utf8;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.api.Codecs;
import dev.varve.api.Cursor;
import dev.varve.api.Durability;
import dev.varve.api.FilterPolicy;
import dev.varve.api.Ingestion;
import dev.varve.api.KeyRange;
import dev.varve.api.Keyspace;
import dev.varve.api.KeyspaceLoader;
import dev.varve.api.Prefixes;
import dev.varve.api.ScanExplanation;
import dev.varve.api.Stats;
import dev.varve.api.Step;
import dev.varve.api.StoreAccess;
import dev.varve.api.StoreReader;
import dev.varve.api.Transaction;
import dev.varve.api.Tuple;
import dev.varve.api.TupleCodec;
import dev.varve.api.Verdict;
import dev.varve.error.ConflictException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Scans that skip tables by filter. That no rule changes an answer is for {@link ModelTest}. */
class PrefixFilterTest {
  private static final Prefixes SLASH = Prefixes.upTo((byte) '/');
  private static final int USERS = 20_000;

  private final Rig rig = new Rig();

  private static VarveBuilder settings(FilterPolicy policy) {
    return Varve.builder().durability(Durability.UNLOGGED).manualCompaction().filter(policy);
  }

  private static KeyRange ordersOf(int user) {
    return KeyRange.prefix(utf8((100_000 + user) + "/"));
  }

  /** Ten runs, and the memtable. Each even user has three orders, all in one of them. */
  private static void load(Varve db, StoreAccess index) {
    for (int run = 0; run <= 10; run++) {
      db.flush();
      for (int user = 2 * run; user < USERS; user += 22) {
        for (int order = 0; order < 3; order++) {
          index.put(utf8((100_000 + user) + "/" + order), Rig.value(user));
        }
      }
    }
  }

  /** The blocks for each scan of an odd user, who has no orders. */
  private static double blocksPerEmptyScan(Varve db, Function<KeyRange, Boolean> isEmpty) {
    Stats before = db.stats();
    IntStream.range(100, 2100)
        .forEach(i -> assertThat(isEmpty.apply(ordersOf(2 * i + 1))).isTrue());
    return db.stats().minus(before).blocksRead() / 2000.0;
  }

  private static double blocksPerEmptyScan(Varve db, StoreReader reader) {
    return blocksPerEmptyScan(db, range -> Rig.entries(reader.scan(range)).isEmpty());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onTenRunsAnEmptyScanReadsAtMostAFifthOfABlockInEveryWayOfScanning(boolean ribbon) {
    try (Varve db =
        rig.open(
            settings(
                (ribbon ? FilterPolicy.ribbon(10) : FilterPolicy.bloom(10)).withPrefixes(SLASH)))) {
      load(db, db);
      assertThat(blocksPerEmptyScan(db, db.withoutFilters())).isGreaterThanOrEqualTo(10);
      assertThat(db.stats().prefixSkips()).isZero();
      assertThat(blocksPerEmptyScan(db, db)).isLessThan(0.2);
      assertThat(db.stats().prefixSkips() / 2000.0).isBetween(10.8, 11.0);

      assertThat(blocksPerEmptyScan(db, range -> Rig.entries(db.scanReverse(range)).isEmpty()))
          .isLessThan(0.2);
      assertThat(
              blocksPerEmptyScan(
                  db,
                  range -> {
                    try (Cursor cursor = db.cursor(range)) {
                      return !cursor.seekFirst();
                    }
                  }))
          .isLessThan(0.2);
      try (Transaction tx = db.begin()) {
        assertThat(blocksPerEmptyScan(db, tx)).isLessThan(0.2);
      }
      assertThat(db.tables())
          .allSatisfy(table -> assertThat(table.filterBitsPerKey()).isBetween(9.5, 10.6));
    }
  }

  @Test
  void aRuleThatChangesInAnOpenStoreSavesReadsAndChangesNoAnswer() {
    Varve db =
        new Rig().open(Varve.builder().durability(Durability.UNLOGGED).memtableBytes(8 << 10));
    Keyspace keyspace = db.keyspace("maps");
    TreeSet<String> model = new TreeSet<>();
    Random random = new Random(1);
    for (int step = 0; step < 4000; step++) {
      if (step == 500) {
        assertThat(db.stats().prefixSkips()).isZero();
      } else if (step > 500 && random.nextInt(200) == 0) {
        db.filterPrefixes(keyspace, Prefixes.ofLength(1 + random.nextInt(5)));
      }
      String key = random.nextInt(20_000) + "/" + step;
      keyspace.put(key.getBytes(UTF_8), new byte[20]);
      model.add(key);
      String prefix = random.nextInt(20_000) + (random.nextBoolean() ? "/" : "");
      assertThat(Rig.entries(keyspace.scan(KeyRange.prefix(prefix.getBytes(UTF_8)))))
          .map(entry -> new String(entry.key(), UTF_8))
          .containsExactlyElementsOf(model.subSet(prefix, prefix + "~"));
    }
    assertThat(db.stats().prefixSkips()).isGreaterThan(1000);
  }

  @Test
  void aScanIsExplainedAsAGetIs() {
    try (Varve db = rig.open(settings(FilterPolicy.ribbon(20).withPrefixes(SLASH)))) {
      load(db, db);
      ScanExplanation scan = db.explain(ordersOf(2200 + 18));
      assertThat(scan.entries()).isEqualTo(3);
      assertThat(scan.steps())
          .extracting(Step::verdict)
          .hasSize(11)
          .startsWith(Verdict.FILTERED, Verdict.FOUND, Verdict.FILTERED)
          .containsOnlyOnce(Verdict.FOUND);
      assertThat(scan.blocksRead()).isEqualTo(db.stats().blocksRead()).isBetween(1L, 2L);
      assertThat(scan.toString())
          .startsWith("scan [\"102218/\", \"1022180\")\n  memtable           filter said no")
          .contains("= 3 entries, ");

      // A shorter prefix is many prefixes, so no filter is asked.
      assertThat(db.explain(KeyRange.prefix(utf8("102219"))).steps())
          .extracting(Step::verdict)
          .containsOnly(Verdict.NOT_FOUND);
    }
  }

  @Test
  void aKeyspacesRuleHoldsForItAloneAlsoInCompactionsThatNobodyOpenedItFor() {
    FilterPolicy policy = FilterPolicy.bloom(10).withPrefixes("orders", SLASH);
    try (Varve db = rig.open(settings(FilterPolicy.bloom(10)))) {
      load(db, db.keyspace("orders"));
      load(db, db);
    }
    try (Varve db = rig.open(settings(policy))) {
      db.compact();
    }
    // The tables know their rule, whatever the settings now say.
    try (Varve db =
        rig.open(settings(FilterPolicy.bloom(10).withPrefixes(Prefixes.ofLength(2))).readOnly())) {
      assertThat(blocksPerEmptyScan(db, db.keyspace("orders"))).isLessThan(0.03);
      assertThat(blocksPerEmptyScan(db, db)).isGreaterThanOrEqualTo(1);
      assertThat(Rig.entries(db.keyspace("orders").scan(ordersOf(500)))).hasSize(3);
    }
  }

  @Test
  void theFirstPartsOfATupleAreAPrefixInAnIngestedKeyspaceToo() {
    TupleCodec codec = Codecs.tuple(Codecs.STRING, Codecs.INTEGER, Codecs.LONG);
    try (Varve db =
        rig.open(
            settings(FilterPolicy.bloom(20).withPrefixes("index", Prefixes.ofTupleParts(2))))) {
      try (Ingestion load = db.ingest()) {
        KeyspaceLoader index = load.keyspace("index");
        IntStream.range(0, 1000)
            .forEach(
                i -> index.put(codec.encode(Tuple.of("a\0", i / 2 * 2, (long) i)), new byte[0]));
        load.commit();
      }
      Keyspace index = db.keyspace("index");
      assertThat(index.explain(codec.prefix("a\0", 501)).blocksRead()).isZero();
      assertThat(index.explain(codec.prefix("a\0", 500)).entries()).isEqualTo(2);
      assertThat(index.explain(codec.prefix("a\0")).entries()).isEqualTo(1000);
    }
  }

  @Test
  void aSkippedTableStillDeletesItsRangesAndASkippedScanStillCatchesAPhantom() {
    try (Varve db = rig.open(settings(FilterPolicy.bloom(20).withPrefixes(SLASH)))) {
      load(db, db);
      db.deleteRange(ordersOf(500));
      db.flush();
      assertThat(Rig.entries(db.scan(ordersOf(500)))).isEmpty();

      try (Transaction tx = db.begin()) {
        assertThat(Rig.entries(tx.scan(ordersOf(501)))).isEmpty();
        tx.put(utf8("none"), utf8("for 501"));
        db.put(utf8("100501/0"), utf8("an order"));
        assertThatThrownBy(tx::commit).isInstanceOf(ConflictException.class);
      }
    }
  }

  @Test
  void aScanFindsEveryWriteThatAnotherThreadHasFinished(@TempDir Path dir) {
    try (Varve db =
        Varve.builder()
            .durability(Durability.UNLOGGED)
            .memtableBytes(64 << 10)
            .filter(FilterPolicy.bloom(10).withPrefixes(SLASH))
            .open(dir)) {
      AtomicInteger written = new AtomicInteger();
      Threads.run(
          3,
          thread -> {
            for (int user = 0; user < USERS; user++) {
              int last = written.get() - 1;
              if (thread == 0) {
                db.put(utf8((100_000 + user) + "/0"), Rig.value(user));
                written.incrementAndGet();
              } else if (last >= 0) {
                assertThat(Rig.entries(db.scan(ordersOf(thread == 1 ? last : last / 2))))
                    .hasSize(1);
              }
            }
          });
    }
  }

  @Test
  void aSenselessRuleIsRefusedOnTheSpot() {
    assertThatThrownBy(() -> Prefixes.ofLength(0))
        .hasMessage("a prefix's length must be from 1 to 65536, not 0");
    assertThatThrownBy(() -> FilterPolicy.none().withPrefixes(SLASH))
        .hasMessageContaining("need a filter");
    assertThatThrownBy(() -> FilterPolicy.bloom(10).withPrefixes("", SLASH))
        .hasMessageContaining("a keyspace's name");
  }

  @Test
  void aRuleForAKeyspaceThatDoesNotExistIsReportedOnceForEachOpening(@TempDir Path dir) {
    List<String> warnings = new CopyOnWriteArrayList<>();
    Logger log = Logger.getLogger("dev.varve");
    Level level = log.getLevel();
    log.setLevel(Level.WARNING);
    log.setFilter(record -> !warnings.add(record.getMessage()));
    Prefixes rule = Prefixes.ofLength(2);
    FilterPolicy policy =
        FilterPolicy.bloom(10).withPrefixes("jobs", rule).withPrefixes("jbos", rule);
    try {
      try (Varve db = Varve.builder().filter(policy).open(dir)) {
        db.keyspace("jobs").put(utf8("a"), utf8("1"));
        assertThat(warnings).noneMatch(text -> text.contains(dir.toString()));
      }
      Varve.open(dir).close();
    } finally {
      log.setFilter(null);
      log.setLevel(level);
    }
    assertThat(warnings)
        .filteredOn(text -> text.contains(dir.toString()))
        .hasSize(2)
        .allMatch(text -> text.contains("prefix rule for the keyspace \"jbos\""));
  }
}
