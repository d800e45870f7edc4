package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static dev.varve.testkit.Samples.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.api.Change;
import dev.varve.api.ChangeFeed;
import dev.varve.api.ChangeFeedStats;
import dev.varve.api.Commit;
import dev.varve.api.Durability;
import dev.varve.api.Entry;
import dev.varve.api.Ingestion;
import dev.varve.api.KeyRange;
import dev.varve.api.Keyspace;
import dev.varve.api.Metric;
import dev.varve.api.Scan;
import dev.varve.api.Snapshot;
import dev.varve.api.Stats;
import dev.varve.api.WriteBatch;
import dev.varve.error.BrokenFeedException;
import dev.varve.error.CorruptionException;
import dev.varve.error.DiskFullException;
import dev.varve.testkit.Operation;
import dev.varve.testkit.SimulatedDisk;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a feed gives, what it holds back, and how it ends. {@link StandbyTest} crashes it. */
class ChangeFeedTest {
  private static final Duration NOW = Duration.ZERO;

  private final Rig rig = new Rig();

  private static List<String> next(ChangeFeed feed) {
    Commit commit = Commit.fromByteArray(feed.poll(NOW).toByteArray());
    return StreamSupport.stream(commit.changes().spliterator(), false)
        .map(Change::toString)
        .toList();
  }

  private static ChangeFeedStats statsOf(Varve db, String name) {
    return db.stats().changeFeeds().stream()
        .filter(feed -> feed.name().equals(name))
        .findAny()
        .orElseThrow();
  }

  @Test
  void itGivesEveryKindOfCommitWholeAndInOrder() {
    Varve db = rig.open(Varve.builder());
    db.put(utf8("before"), utf8("x"));
    ChangeFeed feed = db.changeFeed("f");
    Keyspace jobs = db.keyspace("jobs");
    db.write(
        new WriteBatch()
            .put(jobs, utf8("a"), utf8("1"), Duration.ofDays(1))
            .delete(utf8("b"))
            .deleteRange(KeyRange.from(utf8("c"))));
    assertThat(db.compareAndSet(utf8("before"), null, utf8("refused"))).isFalse();
    db.transact(
        tx -> {
          tx.add(utf8("n"), -7, Duration.ofHours(1));
          tx.keyspace(jobs).append(utf8("a"), utf8("2"));
          return null;
        });
    try (Ingestion load = db.ingest()) {
      load.keyspace("loaded").put(utf8("k"), utf8("v"));
      load.put(utf8("z"), utf8("v"), Instant.parse("2031-01-01T00:00:00Z"));
      load.commit();
    }
    db.dropKeyspace("jobs");

    try (Snapshot start = feed.snapshot()) {
      assertThat(Rig.entries(start)).containsExactly(new Entry(utf8("before"), utf8("x")));
    }
    assertThat(next(feed)).containsExactly("CREATE_KEYSPACE \"jobs\"");
    assertThat(next(feed))
        .containsExactly(
            "PUT \"jobs\" \"a\" \"1\" until 2030-01-02T00:00:00Z",
            "DELETE \"b\"",
            "DELETE_RANGE [\"c\", ...)");
    assertThat(next(feed))
        .containsExactly(
            "ADD \"n\" -7 until 2030-01-01T01:00:00Z",
            "APPEND \"jobs\" \"a\" \"2\" until 2030-01-02T00:00:00Z");
    assertThat(next(feed))
        .containsExactly(
            "CREATE_KEYSPACE \"loaded\"",
            "PUT \"z\" \"v\" until 2031-01-01T00:00:00Z",
            "PUT \"loaded\" \"k\" \"v\"");
    Commit drop = feed.poll(NOW);
    assertThat(drop.time()).isEqualTo("2030-01-01T00:00:00Z");
    assertThat(drop.changes()).singleElement().hasToString("DROP_KEYSPACE \"jobs\"");
    assertThatThrownBy(drop.changes().iterator().next()::key)
        .hasMessage("a change of the kind DROP_KEYSPACE has no key");
    assertThat(feed.poll(NOW)).isNull();
    assertThat(db.keyspaces()).containsExactly("loaded");
  }

  @Test
  void itResumesAfterWhatWasAcknowledgedAndEachFeedHasItsOwnPosition() {
    Varve db = rig.open(Varve.builder());
    ChangeFeed fast = db.changeFeed("fast");
    db.changeFeed("slow").close();
    assertThatThrownBy(() -> db.changeFeed("fast")).hasMessageContaining("is open already");
    IntStream.range(0, 3).forEach(i -> db.put(utf8("k" + i), utf8("")));
    Commit first = fast.poll(NOW);
    fast.acknowledge(fast.poll(NOW));
    fast.acknowledge(first);
    try (ChangeFeed slow = db.changeFeed("slow")) {
      assertThatThrownBy(() -> slow.acknowledge(first))
          .hasMessageContaining("not given by this opening");
    }
    assertThat(fast.poll(NOW)).isNotNull();
    db.close();
    assertThatThrownBy(() -> fast.poll(NOW)).hasMessageContaining("is closed");

    // A writer that knows nothing of the feeds, and has no log, records all the same.
    try (Varve unlogged = new Rig(rig.disk).open(Varve.builder().durability(Durability.UNLOGGED))) {
      assertThatThrownBy(() -> unlogged.changeFeed("fast")).hasMessageContaining("not UNLOGGED");
      unlogged.delete(utf8("k0"));
    }
    Varve again = new Rig(rig.disk).open(Varve.builder());
    assertThat(again.stats().changeFeeds())
        .extracting(ChangeFeedStats::lagCommits)
        .containsExactly(2L, 4L);
    ChangeFeed resumed = again.changeFeed("fast");
    assertThat(resumed.isNew()).isFalse();
    assertThatThrownBy(resumed::snapshot).hasMessageContaining("only a new change feed");
    assertThat(next(resumed)).containsExactly("PUT \"k2\" \"\"");
    assertThat(next(resumed)).containsExactly("DELETE \"k0\"");
    assertThat(next(again.changeFeed("slow"))).containsExactly("PUT \"k0\" \"\"");
  }

  @Test
  void aFeedIsNewUntilItsSnapshotHasBeenCopiedOrPassedOver() {
    Varve db = rig.open(Varve.builder().durability(Durability.LOGGED));
    ChangeFeed feed = db.changeFeed("f");
    db.put(key(1), value(1));
    SimulatedDisk beforeCopying = rig.disk.afterKill();
    Snapshot start = feed.snapshot();
    Commit commit = feed.poll(NOW);
    assertThatThrownBy(() -> feed.acknowledge(commit))
        .hasMessageContaining("close the feed's snapshot");
    SimulatedDisk whileCopying = rig.disk.afterKill();
    start.close();
    assertThat(feedOn(rig.disk.afterKill()).isNew()).isFalse();

    for (SimulatedDisk disk : List.of(beforeCopying, whileCopying)) {
      ChangeFeed copied = feedOn(disk.afterKill());
      assertThat(copied.isNew()).isTrue();
      assertThat(copied.snapshot().get(key(1))).isEqualTo(value(1));
      assertThat(copied.poll(NOW)).isNull();

      // One that wants no snapshot has lost no commit.
      assertThat(feedOn(disk).poll(NOW)).isEqualTo(commit);
      assertThat(feedOn(disk.afterKill()).isNew()).isFalse();
    }
  }

  private static ChangeFeed feedOn(SimulatedDisk disk) {
    return new Rig(disk).open(Varve.builder()).changeFeed("f");
  }

  @Test
  void pastItsCapAFeedIsBrokenAndTheOthersGoOn() {
    Varve db = rig.open(Varve.builder().memtableBytes(4096));
    ChangeFeed small = db.changeFeed("small", 2000);
    ChangeFeed large = db.changeFeed("large");
    assertThat(db.compareAndSet(key(0), value(0), new byte[3000])).isFalse();
    assertThat(statsOf(db, "small").broken()).isEmpty();
    for (int i = 0; i < 100; i++) {
      db.put(key(i), value(i));
      assertThat(statsOf(db, "small").lagBytes()).isLessThanOrEqualTo(2000);
    }
    String message =
        "the change feed \"small\" is broken, because it fell more than 2.0 KiB behind; drop it, and start again from a new one";
    assertThatThrownBy(() -> small.poll(NOW))
        .isInstanceOf(BrokenFeedException.class)
        .hasMessage(message);
    assertThat(Stream.generate(() -> large.poll(NOW)).takeWhile(Objects::nonNull)).hasSize(100);
    assertThat(
            Metric.ALL.stream()
                .filter(metric -> metric.name().contains("feed"))
                .map(metric -> metric.value().applyAsDouble(db.stats())))
        .containsExactly(100.0, (double) statsOf(db, "large").lagBytes(), 1.0);
    assertThat(db.stats().openSnapshots()).isEqualTo(1);

    Varve reopened = new Rig(rig.disk.afterKill()).open(Varve.builder());
    assertThatThrownBy(() -> reopened.changeFeed("small")).hasMessage(message);
    assertThat(reopened.dropChangeFeed("small")).isTrue();
    assertThat(reopened.dropChangeFeed("small")).isFalse();
    assertThat(reopened.changeFeed("small").isNew()).isTrue();
  }

  @Test
  void whenTheDiskRunsShortAFeedThatIsBehindIsBrokenAndTheStoreGoesOn() {
    rig.disk.setCapacity(400_000);
    Varve db = rig.open(Varve.builder().memtableBytes(16_000));
    ChangeFeed stuck = db.changeFeed("stuck");
    ChangeFeed current = db.changeFeed("current");
    for (int i = 0; i < 1500; i++) {
      db.put(key(i % 20), Rig.randomBytes(i, 500));
      current.acknowledge(current.poll(NOW));
    }
    assertThatThrownBy(() -> stuck.poll(NOW)).hasMessageContaining("the disk ran short");
    assertThat(db.stats().failure()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void whatWasHeldBackGoesOnceItIsAcknowledgedOrTheFeedIsDropped(boolean drop) {
    Varve db = rig.open(Varve.builder().memtableBytes(32_000));
    ChangeFeed feed = db.changeFeed("f");
    IntStream.range(0, 2000).forEach(i -> db.put(key(i % 10), Rig.randomBytes(i, 200)));
    rig.idle(3);
    assertThat(db.stats().totalBytes()).isGreaterThan(400_000);
    assertThat(db.stats().bytesCompacted()).as("the copies are not rewritten").isLessThan(400_000);
    if (drop) {
      db.dropChangeFeed("f");
      assertThatThrownBy(() -> feed.poll(NOW)).hasMessageContaining("closed or dropped");
    } else {
      feed.acknowledge(
          Stream.generate(() -> feed.poll(NOW)).limit(2000).reduce((a, b) -> b).orElseThrow());
    }
    rig.idle(5);
    assertThat(db.stats().totalBytes()).isLessThan(20_000);
    assertThat(db.stats().openSnapshots()).isZero();
  }

  @Test
  void aFullDiskThatPassesLeavesNoHole() {
    Varve db = rig.open(Varve.builder());
    ChangeFeed feed = db.changeFeed("f");
    db.changeFeed("forgotten").close();
    Snapshot start = feed.snapshot();
    db.put(utf8("a"), utf8("1"));
    rig.disk.decideBy(
        operation ->
            operation.type() == Operation.Type.APPEND
                ? Operation.Fate.NO_SPACE
                : Operation.Fate.SUCCEED);
    assertThatThrownBy(() -> db.put(utf8("b"), utf8("lost"))).isInstanceOf(DiskFullException.class);
    start.close();
    assertThatThrownBy(() -> db.deleteRange(KeyRange.all())).isInstanceOf(DiskFullException.class);
    assertThat(next(feed)).containsExactly("PUT \"a\" \"1\"");
    // The deletion is in effect, but in no log.
    assertThatThrownBy(() -> feed.poll(NOW)).isInstanceOf(DiskFullException.class);

    rig.disk.observe(operation -> {});
    assertThat(db.dropChangeFeed("forgotten")).isTrue();
    db.put(utf8("c"), utf8("3"));
    assertThat(next(feed)).containsExactly("DELETE_RANGE [\"\", ...)");
    feed.acknowledge(feed.poll(NOW));
    assertThat(db.stats().changeFeeds())
        .extracting(ChangeFeedStats::lagCommits)
        .containsExactly(0L);
  }

  @Test
  void aStoreWithNoFeedWritesNothingForOne() {
    Varve db = rig.open(Varve.builder());
    db.put(key(0), value(0));
    long plain = db.stats().bytesWritten();
    db.changeFeed("f");
    db.dropChangeFeed("f");
    Stats before = db.stats();
    db.put(key(0), value(0));
    assertThat(db.stats().minus(before).bytesWritten()).isEqualTo(plain);
  }

  @Test
  void anyDamageToACommitsBytesIsNoticed() {
    Varve db = rig.open(Varve.builder());
    ChangeFeed feed = db.changeFeed("f");
    db.put(key(1), value(1));
    byte[] bytes = feed.poll(NOW).toByteArray();
    for (int i = 0; i < bytes.length; i++) {
      byte[] flipped = bytes.clone();
      flipped[i] ^= 4;
      for (byte[] damaged : List.of(flipped, Arrays.copyOf(bytes, i))) {
        assertThatThrownBy(() -> Commit.fromByteArray(damaged))
            .isInstanceOf(IllegalArgumentException.class)
            .hasMessageStartingWith("the bytes are not a whole commit");
      }
    }

    WriteBatch large = new WriteBatch();
    IntStream.range(0, 9000).forEach(i -> large.put(key(i), value(i)));
    db.write(large);
    List<byte[]> chunks = new ArrayList<>(feed.poll(NOW).toChunks());
    assertThat(Commit.fromChunks(chunks).changes()).hasSize(9000);
    assertThatThrownBy(() -> Commit.fromChunks(chunks.subList(0, 3)))
        .hasMessageContaining("number of chunks");
    Collections.swap(chunks, 1, 2);
    assertThatThrownBy(() -> Commit.fromChunks(chunks).changes().forEach(change -> {}))
        .hasMessageContaining("checksum");
  }

  @Test
  void damageToWhatIsHeldBackIsReportedAndNeverSkipped() {
    Varve db = rig.open(Varve.builder());
    db.changeFeed("f").close();
    IntStream.range(0, 100).forEach(i -> db.put(key(0), value(i)));
    db.close();
    Path table = rig.files(".sst").get(0);
    byte[] contents = rig.disk.contents(table);
    for (int at = 0; at < contents.length; at += Effort.of(97, 13, 1)) {
      Rig damaged = new Rig(rig.disk.afterKill());
      byte[] flipped = contents.clone();
      flipped[at] ^= 1;
      damaged.disk.overwrite(table, flipped);
      AtomicInteger given = new AtomicInteger();
      Throwable failure =
          catchThrowable(
              () -> {
                ChangeFeed feed = damaged.open(Varve.builder()).changeFeed("f");
                for (Commit commit = feed.poll(NOW); commit != null; commit = feed.poll(NOW)) {
                  assertThat(commit.changes().iterator().next().value())
                      .isEqualTo(value(given.getAndIncrement()));
                }
              });
      assertThat(failure == null ? given.get() == 100 : failure instanceof CorruptionException)
          .as("%s", failure)
          .isTrue();
    }
  }

  @Test
  void pollersGetEveryCommitOfManyWritersAndAreWokenByClosing(@TempDir Path dir) {
    int writers = 4;
    int each = Effort.of(500, 5000, 50_000);
    try (Varve db =
        Varve.builder().durability(Durability.LOGGED).memtableBytes(256 << 10).open(dir)) {
      ChangeFeed feed = db.changeFeed("f");
      Threads.run(
          writers + 1,
          thread -> {
            long[] seen = new long[writers];
            for (int i = 0; i < (thread < writers ? each : writers * each); i++) {
              if (thread < writers) {
                db.add(new byte[] {(byte) thread}, i);
              } else {
                Commit commit = feed.poll(Duration.ofMinutes(1));
                Change add = commit.changes().iterator().next();
                assertThat(add.amount()).isEqualTo(seen[add.key()[0]]++);
                feed.acknowledge(commit);
              }
            }
          });
      assertThat(feed.poll(Duration.ofMillis(5))).isNull();
      CompletableFuture<Void> waiting =
          Threads.start(() -> feed.poll(ChronoUnit.FOREVER.getDuration()));
      feed.close();
      assertThatThrownBy(waiting::join).hasMessageContaining("closed or dropped");
    }
  }

  static final class LargeIngestion {
    private LargeIngestion() {}

    public static void main(String[] args) {
      try (Varve db = Varve.open(Path.of(args[0], "store"));
          Varve standby = Varve.open(Path.of(args[0], "standby"));
          ChangeFeed feed = db.changeFeed("f")) {
        try (Ingestion load = db.ingest()) {
          IntStream.range(0, 100_000)
              .forEach(i -> load.put(key(i), Rig.randomBytes(i, i % 100 == 0 ? 20_000 : 800)));
          load.commit();
        }
        Commit commit = feed.poll(NOW);
        standby.apply(commit);
        feed.acknowledge(commit);
        try (Scan all = standby.scan(KeyRange.all())) {
          System.out.println(
              all.stream()
                  .filter(entry -> Arrays.equals(db.get(entry.key()), entry.value()))
                  .count());
        }
        System.out.println(catchThrowable(commit::toByteArray).getMessage());
      }
    }
  }

  @Test
  @Tag("full")
  void anIngestionLargerThanTheHeapIsOneCommit(@TempDir Path dir) throws Exception {
    assertThat(ChildJvm.run(ChildJvm.command(List.of("-Xmx64m"), LargeIngestion.class, dir)))
        .contains("100000", "before it is acknowledged");
  }
}
