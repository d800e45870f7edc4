package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.api.ChangeFeed;
import dev.varve.api.Commit;
import dev.varve.api.Durability;
import dev.varve.error.VarveException;
import dev.varve.testkit.Operation;
import dev.varve.testkit.Samples;
import dev.varve.testkit.SimulatedDisk;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A standby equals its source at some commit, whatever happens to either. */
class StandbyTest {
  private static final Path COPY = Path.of("/data/copy");

  private final Rig rig = new Rig();

  private Varve open(String name) {
    return Varve.builder().open(Path.of("/data", name), rig.disk, rig.scheduler);
  }

  private static List<Commit> drain(ChangeFeed feed) {
    return Stream.generate(() -> feed.poll(Duration.ZERO)).takeWhile(Objects::nonNull).toList();
  }

  /** The standby lags, so it purges values that late adds and appends still build on. */
  @Property(tries = 25, seed = "1")
  void aLaggingStandbyAndItsOwnStandbyEndUpAsExactCopies(@ForAll long seed) {
    Random random = new Random(seed);
    Rig shared = new Rig();
    List<Varve> stores =
        Stream.of("/a", "/b", "/c")
            .map(
                dir ->
                    Varve.builder()
                        .durability(Durability.LOGGED)
                        .memtableBytes(1000 << random.nextInt(5))
                        .open(Path.of(dir), shared.disk, shared.scheduler))
            .toList();
    List<Follower> followers = List.of(new Follower(), new Follower());
    Model model = new Model(shared.scheduler::currentTimeMillis);
    RandomWrites writes =
        new RandomWrites(
            model,
            random,
            () -> Samples.key(random),
            () ->
                random.nextInt(20) == 0
                    ? Rig.randomBytes(random.nextInt(), 2600)
                    : Samples.value(random),
            1);
    stores.get(1).keyspace("takes the first id");
    stores.get(1).dropKeyspace("takes the first id");
    for (int step = 0; step < Effort.of(80, 600, 8000); step++) {
      int link = step < 2 ? step : random.nextInt(2);
      int choice = step < 2 ? 99 : random.nextInt(100);
      if (choice < 80) {
        writes.next().accept(stores.get(0));
      } else if (choice < 90) {
        shared.idle(random.nextInt(6));
      } else if (choice < 95) {
        stores.get(link + 1).compact();
      } else {
        followers.get(link).follow(stores.get(link), stores.get(link + 1), random.nextInt(60));
      }
    }
    followers.get(0).catchUp(stores.get(0), stores.get(1));
    followers.get(1).catchUp(stores.get(1), stores.get(2));
    assertThat(Rig.everything(stores.get(2))).isEqualTo(model.everything());
    for (Varve store : stores) {
      store.verify();
      store.close();
    }
    assertThat(shared.disk.openHandles()).isZero();
  }

  @Test
  void anAddThatComesAfterItsCounterWasPurgedStillExpires() {
    Varve db = open("store");
    Varve standby = open("standby");
    Follower follower = new Follower();
    follower.catchUp(db, standby);
    db.add(key(1), 5, Duration.ofSeconds(10));
    follower.catchUp(db, standby);
    db.add(key(1), 1);
    rig.idle(20);
    standby.compact();
    follower.catchUp(db, standby);
    assertThat(standby.get(key(1))).isNull();
  }

  /** A workload with a standby on a disk of its own, which falls behind and catches up. */
  private static final class Pair {
    final Workload workload;
    final Rig standbyRig = new Rig();
    final Varve standby;

    Pair(int seed, Durability mode, Durability standbyMode) {
      workload = new Workload(seed, mode, List.of(SimulatedDisk.FileSystem.values()).get(seed % 3));
      standby = standbyRig.open(workload.settings().durability(standbyMode));
      Follower follower = new Follower();
      Random random = new Random(seed);
      workload.beforeStep =
          () -> {
            standbyRig.scheduler.advance(
                Duration.ofNanos(
                    workload.rig.scheduler.nanoTime() - standbyRig.scheduler.nanoTime()));
            standbyRig.runTasks();
            workload.retrying(
                () -> follower.follow(workload.db, standby, random.nextInt(3) == 0 ? 4 : 0));
          };
    }

    /** Returns whether the standby could catch up. */
    boolean check(Varve db, SimulatedDisk standbyDisk, int started) {
      Varve copy = workload.openOn(standbyDisk);
      assertThat(workload.hasHeld(Rig.everything(copy), started))
          .as("the standby equals the store at some commit")
          .isTrue();
      Follower follower = new Follower();
      try {
        follower.follow(db, copy, 0);
        db.add(key(1), 1);
        follower.catchUp(db, copy);
        return true;
      } catch (IllegalArgumentException e) {
        assertThat(e).hasMessageFindingMatch("commits are missing|must start with the first");
        return false;
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"SYNCED, SYNCED", "LOGGED, SYNCED", "LOGGED, LOGGED"})
  void afterACrashOfEitherSideTheStandbyCatchesUpOrIsToldThatItCannot(
      Durability mode, Durability standbyMode) {
    record Moment(SimulatedDisk source, SimulatedDisk standby, Workload.Promise promise) {}
    int crashes = 0;
    int refusals = 0;
    for (int seed = 1; seed <= Effort.of(1, 2, 20); seed++) {
      Pair pair = new Pair(seed, mode, standbyMode);
      SimulatedDisk disk = pair.workload.rig.disk;
      List<Moment> moments = new ArrayList<>();
      Consumer<Operation> remember =
          operation -> {
            if (operation.changesDisk()) {
              moments.add(
                  new Moment(
                      disk.afterKill(), pair.standbyRig.disk.afterKill(), pair.workload.promise()));
            }
          };
      disk.observe(remember);
      pair.standbyRig.disk.observe(remember);
      pair.workload.run(Effort.of(15, 50, 70));

      Random random = new Random(seed);
      for (Moment moment : moments) {
        Workload.Promise promise = moment.promise;
        // Each side in turn loses power, while the other is only killed.
        Varve lost =
            pair.workload.recover(
                moment.source.afterPowerLoss(random), promise.afterPowerLoss(), promise.started());
        assertThat(pair.check(lost, moment.standby.afterKill(), promise.started())).isTrue();
        Varve killed = pair.workload.recover(moment.source, promise.afterKill(), promise.started());
        refusals +=
            pair.check(killed, moment.standby.afterPowerLoss(random), promise.started()) ? 0 : 1;
        crashes += 2;
      }
    }
    // Only a standby that acknowledges what it has not synced can be left behind.
    assertThat(refusals > 0).isEqualTo(standbyMode == Durability.LOGGED);
    Effort.report("%s with a %s standby: %d crashes", mode, standbyMode, crashes);
  }

  @ParameterizedTest
  @EnumSource(names = {"IO_ERROR", "LATE_ERROR", "NO_SPACE"})
  void noFailedOperationOfTheSourceLeavesAHoleInItsFeed(Operation.Fate fate) {
    List<Operation> operations = new ArrayList<>();
    Pair healthy = new Pair(3, Durability.LOGGED, Durability.SYNCED);
    healthy.workload.rig.disk.observe(operations::add);
    healthy.workload.run(40);
    for (int at = 0; at < operations.size(); at += Effort.of(131, 11, 1)) {
      Pair pair = new Pair(3, Durability.LOGGED, Durability.SYNCED);
      Workload workload = pair.workload;
      AtomicInteger left = new AtomicInteger(at);
      workload.rig.disk.decideBy(
          operation ->
              left.getAndDecrement() == 0
                      && (fate != Operation.Fate.NO_SPACE
                          || operation.type() == Operation.Type.APPEND)
                  ? fate
                  : Operation.Fate.SUCCEED);
      workload.onDiskFull =
          () -> {
            if (!workload.isOpen) {
              throw new VarveException("a close that has thrown cannot be made again");
            }
          };
      Throwable failure = catchThrowable(() -> workload.run(40));
      assertThat(failure).as("at %s", at).matches(e -> e == null || e instanceof VarveException);
      Workload.Promise promise = workload.promise();
      Varve reopened =
          workload.recover(
              workload.rig.disk.afterPowerLoss(new Random(at)),
              promise.afterPowerLoss(),
              promise.started());
      assertThat(pair.check(reopened, pair.standbyRig.disk.afterKill(), promise.started()))
          .as("at %s", at)
          .isTrue();
    }
  }

  @Test
  void aCommitIsAppliedOnceAndOnlyInItsTurn() {
    Varve db = open("store");
    Varve standby = open("standby");
    ChangeFeed feed = db.changeFeed("f");
    IntStream.range(0, 3).forEach(i -> db.add(key(0), 1));
    List<Commit> commits = drain(feed);

    assertThatThrownBy(() -> standby.apply(commits.get(1)))
        .hasMessageContaining("must start with the first");
    assertThat(standby.apply(commits.get(0))).isTrue();
    assertThat(standby.apply(commits.get(0))).isFalse();
    assertThatThrownBy(() -> standby.apply(commits.get(2)))
        .hasMessageContaining("commits are missing");
    assertThat(db.apply(commits.get(2))).isFalse();

    Varve other = open("other");
    ChangeFeed otherFeed = other.changeFeed("f");
    other.add(key(0), 1);
    Commit foreign = otherFeed.poll(Duration.ZERO);
    assertThatThrownBy(() -> standby.apply(foreign))
        .hasMessageContaining("this one is a copy of " + commits.get(0).storeId());
    assertThatThrownBy(() -> feed.acknowledge(foreign))
        .hasMessageContaining("not given by this opening");

    standby.close();
    Varve reopened = open("standby");
    assertThat(commits.stream().map(reopened::apply)).containsExactly(false, true, true);
    Follower.assertSame(reopened, db);
  }

  @Test
  void aCheckpointOrABackupKnowsItsPositionAndHasNoFeed() {
    Varve db = open("store");
    ChangeFeed feed = db.changeFeed("f");
    db.add(key(0), 1);
    db.checkpoint(COPY);
    db.keyspace("more").add(key(0), 1);
    db.backup(BackupTest.REPOSITORY);
    db.add(key(0), 1);
    List<Commit> commits = drain(feed);

    Varve copy = open("copy");
    assertThat(copy.stats().changeFeeds()).isEmpty();
    assertThatThrownBy(() -> copy.apply(commits.get(2)))
        .hasMessageContaining("commits are missing");
    assertThat(commits.stream().map(copy::apply)).containsExactly(false, true, true, true);
    Follower.assertSame(copy, db);

    Varve restored = BackupTest.restore(rig.disk);
    assertThat(commits.stream().map(restored::apply)).containsExactly(false, false, false, true);
    Follower.assertSame(restored, db);
    assertThat(restored.changeFeed("f").isNew()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCheckpointFromBeforeTheFeedFollowsItOnlyIfNothingCameBetween(boolean between) {
    Varve db = open("store");
    db.put(key(0), value(0));
    db.checkpoint(COPY);
    if (between) {
      db.put(key(1), value(1));
    }
    ChangeFeed feed = db.changeFeed("f");
    db.put(key(2), value(2));
    Commit commit = feed.poll(Duration.ZERO);
    Varve copy = open("copy");
    if (between) {
      assertThatThrownBy(() -> copy.apply(commit)).hasMessageContaining("commits are missing");
    } else {
      copy.apply(commit);
      Follower.assertSame(copy, db);
    }
  }

  @Test
  void aSourceWhoseOlderFilesWerePutBackIsNoticed() {
    Varve db = open("store");
    Varve standby = open("standby");
    Follower follower = new Follower();
    follower.catchUp(db, standby);
    Rig older = new Rig(rig.disk.afterKill());
    db.put(key(1), value(1));
    db.put(key(4), value(4));
    follower.catchUp(db, standby);

    older.idle(5);
    Varve rolledBack = older.open(Varve.builder());
    rolledBack.put(key(2), value(2));
    rolledBack.put(key(3), value(3));
    List<Commit> commits = drain(rolledBack.changeFeed(Follower.NAME));
    assertThat(commits)
        .hasSize(2)
        .allSatisfy(
            commit ->
                assertThatThrownBy(() -> standby.apply(commit))
                    .hasMessageContaining("another history"));
  }

  @Test
  void aStoreThatCannotBeACopyRefusesAFeedsFirstCommit() {
    Varve db = open("store");
    Varve other = open("other");
    other.keyspace("k").put(key(1), value(1));
    ChangeFeed fromEmpty = db.changeFeed("f");
    ChangeFeed fromFull = other.changeFeed("f");
    Varve copyOfFiles = new Rig(rig.disk.afterKill()).open(Varve.builder());
    db.put(key(2), value(2));
    other.put(key(2), value(2));
    Commit afterEmpty = fromEmpty.poll(Duration.ZERO);
    Commit afterFull = fromFull.poll(Duration.ZERO);

    assertThatThrownBy(() -> copyOfFiles.apply(afterEmpty))
        .hasMessageContaining("a copy of the files");
    assertThatThrownBy(() -> other.apply(afterEmpty)).hasMessageContaining("the store has keys");
    Varve standby = open("standby");
    assertThatThrownBy(() -> standby.apply(afterFull)).hasMessageContaining("the store is empty");
    standby.keyspace("k").put(key(1), value(1));
    standby.apply(afterFull);
    Follower.assertSame(standby, other);
  }

  @Test
  void aSalvagedStoreHasNoFeedAndNoPosition() {
    Varve db = open("store");
    Varve standby = open("standby");
    standby.changeFeed("own");
    Follower follower = new Follower();
    follower.catchUp(db, standby);
    db.put(key(1), value(1));
    follower.catchUp(db, standby);
    standby.close();
    assertThat(Varve.builder().salvage(Path.of("/data/standby"), COPY, rig.disk).entries())
        .isEqualTo(1);

    Varve copy = open("copy");
    assertThat(copy.stats().changeFeeds()).isEmpty();
    db.put(key(2), value(2));
    assertThatThrownBy(() -> follower.catchUp(db, copy))
        .hasMessageContaining("must start with the first");
  }
}
