package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.api.ChangeFeed;
import dev.varve.api.Commit;
import dev.varve.api.Entry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/** Carries the commits of a store's feed to a standby, as bytes. */
final class Follower {
  static final String NAME = "standby";

  private Varve source;
  private ChangeFeed feed;

  /** Opens the feed if the source has been reopened, and moves up to so many commits. */
  void follow(Varve db, Varve standby, int most) {
    if (!db.equals(source)) {
      feed = db.changeFeed(NAME);
      source = db;
    }
    for (int i = 0; i < most; i++) {
      Commit commit = feed.poll(Duration.ZERO);
      if (commit == null) {
        return;
      }
      standby.apply(Commit.fromByteArray(commit.toByteArray()));
      feed.acknowledge(commit);
    }
  }

  void catchUp(Varve db, Varve standby) {
    follow(db, standby, Integer.MAX_VALUE);
    assertSame(standby, db);
    assertThat(db.stats().changeFeeds().get(0).lagBytes()).isZero();
  }

  /** Equal entries can have different deadlines, so those are compared too. */
  static void assertSame(Varve copy, Varve original) {
    assertThat(Rig.everything(copy)).isEqualTo(Rig.everything(original));
    assertThat(deadlines(copy)).isEqualTo(deadlines(original));
  }

  private static List<Optional<Instant>> deadlines(Varve db) {
    return new TreeMap<>(Rig.everything(db))
        .values().stream().flatMap(List::stream).map(Entry::expiresAt).toList();
  }
}
