package dev.varve;

import static dev.varve.Rig.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.api.Codecs;
import dev.varve.api.Durability;
import dev.varve.api.Entry;
import dev.varve.api.Explanation;
import dev.varve.api.KeyRange;
import dev.varve.api.Snapshot;
import dev.varve.api.Step;
import dev.varve.api.StoreReader;
import dev.varve.api.TableInfo;
import dev.varve.api.Verdict;
import dev.varve.base.ValueType;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;

/** The corners of add and append that random histories seldom reach. */
class MergeOperandTest {
  private static final byte[] KEY = key(1);

  private final Rig rig = new Rig();
  private final VarveBuilder settings =
      Varve.builder().durability(Durability.LOGGED).memtableBytes(256 << 10);

  private static long count(StoreReader reader) {
    return Codecs.LONG.decode(reader.get(KEY));
  }

  private static long mostAddsInARow(Varve db) {
    String types =
        new Inspector(db)
            .active(Integer.MAX_VALUE).first().stream()
                .map(entry -> entry.type() == ValueType.ADD ? "a" : " ")
                .collect(Collectors.joining());
    return Pattern.compile("a+")
        .matcher(types)
        .results()
        .mapToInt(row -> row.group().length())
        .max()
        .orElse(0);
  }

  @Test
  void aHotCounterNeverHasALongChainOfAddsAlsoAfterACrash() {
    Varve db = rig.open(settings);
    for (int i = 0; i < Effort.of(20_000, 1_000_000, 1_000_000); i++) {
      db.add(KEY, 1);
    }
    long total = count(db);
    assertThat(total).isEqualTo(Effort.of(20_000, 1_000_000, 1_000_000));
    assertThat(mostAddsInARow(db)).isBetween(1L, 16L);
    try (Varve reader = new Rig(rig.disk.afterKill()).open(Varve.builder().readOnly())) {
      assertThat(count(reader)).isEqualTo(total);
      assertThat(mostAddsInARow(reader)).isBetween(1L, 16L);
    }
  }

  @Test
  void addsDoNotPileUpInALevelAboveTheirCounter() {
    try (Varve db = rig.open(settings.memtableBytes(16 << 10))) {
      db.add(KEY, 0);
      Rig.load(db, 30_000, 30_000);
      db.compact();
      for (int flush = 0; flush < 200; flush++) {
        IntStream.range(0, 10).forEach(i -> db.add(KEY, 1));
        db.flush();
        rig.runTasks();
      }
      assertThat(count(db)).isEqualTo(2000);
      assertThat(
              new Inspector(db)
                  .tables().stream()
                      .filter(table -> table.properties().hasOperands())
                      .mapToLong(table -> table.properties().entries())
                      .sum())
          .isLessThan(120);
    }
  }

  @Test
  void incrementsFromManyThreadsAllCount() {
    try (Varve db = settings.memtableBytes(8 << 10).openInMemory()) {
      Threads.run(
          8,
          thread ->
              IntStream.range(0, 5000)
                  .forEach(
                      i -> {
                        db.add(KEY, 1);
                        assertThat(count(db)).isGreaterThan(i);
                      }));
      assertThat(count(db)).isEqualTo(40_000);
    }
  }

  @Test
  void anAddLeavesAValueThatIsNoCounterAndCompactionDropsIt() {
    try (Varve db = rig.open(settings)) {
      db.put(KEY, Rig.randomBytes(1, 200_000));
      db.flush();
      IntStream.range(0, 100).forEach(i -> db.add(KEY, 1));
      assertThat(db.get(KEY)).isEqualTo(Rig.randomBytes(1, 200_000));
      db.compact();
      assertThat(db.get(KEY)).isEqualTo(Rig.randomBytes(1, 200_000));
      assertThat(new Inspector(db).tables())
          .singleElement()
          .matches(table -> table.properties().entries() == 1);
    }
  }

  @Test
  void anAddExpiresWithItsCounterWhereverItLies() {
    for (Consumer<Varve> place : List.<Consumer<Varve>>of(db -> {}, Varve::flush)) {
      Rig own = new Rig();
      try (Varve db = own.open(settings)) {
        IntStream.range(0, 2000).forEach(i -> db.add(key(i), 5, Duration.ofSeconds(10)));
        db.put(key(5000), Rig.randomBytes(1, 9000));
        db.compact();
        own.scheduler.advance(Duration.ofSeconds(9));
        db.add(KEY, 1, Duration.ofHours(1));
        assertThat(count(db)).isEqualTo(6);
        place.accept(db);
        own.scheduler.advance(Duration.ofSeconds(2));
        db.awaitIdle();
        assertThat(db.get(KEY)).isNull();
        assertThat(db.tables().stream().mapToLong(TableInfo::keys).sum()).isEqualTo(1);
        db.add(KEY, 1, Duration.ofHours(1));
        assertThat(count(db)).isEqualTo(1);
      }
    }
  }

  @Test
  void aValueThatOutgrowsAMergeStaysWholeThroughCompactionAndSalvage() {
    ByteArrayOutputStream expected = new ByteArrayOutputStream();
    try (Varve db = rig.open(settings)) {
      for (int i = 0; i < 500; i++) {
        byte[] piece = Rig.randomBytes(i, i % 100 == 99 ? 100_000 : 1000);
        expected.writeBytes(piece);
        db.append(KEY, piece);
      }
      db.compact();
      db.awaitIdle();
      assertThat(new Inspector(db).tables())
          .allMatch(table -> table.properties().largestValue() <= 100_016);
      assertThat(Rig.entries(db.scanReverse(KeyRange.all())))
          .containsExactly(new Entry(KEY, expected.toByteArray()));
      db.append(KEY, KEY);
      expected.writeBytes(KEY);
    }
    Path copy = Path.of("/data/copy");
    assertThat(settings.salvage(Rig.DIR, copy, rig.disk).entries()).isEqualTo(1);
    try (Varve db = settings.open(copy, rig.disk, rig.scheduler)) {
      db.append(KEY, KEY);
      expected.writeBytes(KEY);
      db.verify();
      assertThat(db.get(KEY)).isEqualTo(expected.toByteArray());
    }
  }

  @Test
  void salvageTurnsTheAddsOfALogIntoAValue() {
    rig.open(settings).add(KEY, 7);
    Rig crashed = new Rig(rig.disk.afterKill());
    Path copy = Path.of("/data/copy");
    settings.salvage(Rig.DIR, copy, crashed.disk);
    try (Varve db = settings.open(copy, crashed.disk, crashed.scheduler)) {
      assertThat(count(db)).isEqualTo(7);
      assertThat(db.explain(KEY).steps()).last().extracting(Step::verdict).isEqualTo(Verdict.FOUND);
    }
  }

  @Test
  void explainShowsTheOperandsOnTheWayToTheValue() {
    try (Varve db = rig.open(settings.manualCompaction())) {
      for (int i = 0; i < 2; i++) {
        db.add(KEY, 1);
        db.flush();
      }
      db.add(KEY, 1);
      Explanation lookup = db.explain(KEY);
      assertThat(lookup.steps())
          .extracting(Step::verdict)
          .containsExactly(Verdict.OPERANDS, Verdict.OPERANDS, Verdict.FOUND);
      assertThat(lookup.value()).isEqualTo(Codecs.LONG.encode(3L));
    }
  }

  /** The pieces are so large that most values are too long to merge. */
  @RepeatedTest(12)
  void longValuesWithLifetimesStayRightAndTheirSpaceComesBack(RepetitionInfo repetition) {
    Random random = new Random(repetition.getCurrentRepetition() * 0x9E3779B97F4A7C15L);
    Model model = new Model(rig.scheduler::currentTimeMillis);
    Map<Snapshot, Model> snapshots = new LinkedHashMap<>();
    try (Varve db = rig.open(settings.durability(Durability.UNLOGGED))) {
      for (int step = 0; step < Effort.of(60, 250, 1500); step++) {
        byte[] key = key(random.nextInt(2));
        byte[] piece = Rig.randomBytes(step, random.nextInt(4) == 0 ? 4 : random.nextInt(70_000));
        Duration life = Duration.ofSeconds(random.nextInt(1, 12));
        switch (random.nextInt(16)) {
          case 0, 1, 2 -> rig.idle(1);
          case 3 -> db.flush();
          case 4 -> db.compact();
          case 5 -> snapshots.put(db.snapshot(), model.copy());
          case 6 ->
              snapshots.keySet().stream()
                  .findFirst()
                  .ifPresent(
                      oldest -> {
                        snapshots.remove(oldest);
                        oldest.close();
                      });
          case 7 -> {
            model.add("", key, 1, life.toMillis());
            db.add(key, 1, life);
          }
          default -> {
            model.append("", key, piece, life.toMillis());
            db.append(key, piece, life);
          }
        }
        assertThat(Rig.entries(db)).isEqualTo(model.entries());
        snapshots.forEach(
            (snapshot, then) ->
                assertThat(Arrays.equals(snapshot.get(key), then.get(key))).isTrue());
      }
      // A snapshot is still open, and does not keep what has expired.
      snapshots.put(db.snapshot(), model);
      db.append(KEY, KEY, Duration.ofSeconds(1));
      db.flush();
      rig.scheduler.advance(Duration.ofSeconds(12));
      assertThat(db.estimate(KeyRange.all()).keys()).isZero();
      db.awaitIdle();
      assertThat(rig.tableBytesOnDisk()).isLessThan(2000);
    }
  }

  @Test
  void anOldVersionUnderAValueUnderAnOperandExpiresByItself() {
    try (Varve db = rig.open(settings)) {
      db.put(KEY, Rig.randomBytes(1, 100_000), Duration.ofSeconds(5));
      try (Snapshot before = db.snapshot()) {
        db.put(KEY, Rig.randomBytes(2, 100_000));
        db.append(KEY, KEY);
        db.compact();
        rig.scheduler.advance(Duration.ofSeconds(5));
        db.awaitIdle();
        assertThat(before.get(KEY)).isNull();
        assertThat(db.stats().blobBytes()).isBetween(100_000L, 110_000L);
      }
    }
  }
}
