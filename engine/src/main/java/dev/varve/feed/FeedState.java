package dev.varve.feed;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.api.ChangeFeedStats;
import dev.varve.api.Entry;
import dev.varve.base.ByteReader;
import dev.varve.base.ByteWriter;
import dev.varve.error.BrokenFeedException;
import java.util.Optional;
import java.util.UUID;

/**
 * What a store keeps of one change feed.
 *
 * @param store the store that it belongs to. A checkpoint or a backup has the feeds of its source,
 *     and drops them when it is opened
 * @param acknowledged the commits after this are kept for it
 * @param beganEmpty whether the store had no key at its start
 * @param reason why it is broken, if it is
 */
record FeedState(
    String name,
    UUID store,
    long maxLagBytes,
    Mark acknowledged,
    Stage stage,
    boolean beganEmpty,
    String reason) {
  /** How far it has come. The names are stored. */
  enum Stage {
    /** Its consumer has neither finished with the snapshot nor gone on without it. */
    NEW,
    /** It has acknowledged nothing. */
    STARTED,
    FOLLOWING,
    BROKEN
  }

  boolean isLive() {
    return stage != Stage.BROKEN;
  }

  FeedState started() {
    return stage == Stage.NEW
        ? new FeedState(name, store, maxLagBytes, acknowledged, Stage.STARTED, beganEmpty, reason)
        : this;
  }

  FeedState after(Mark commit) {
    return new FeedState(name, store, maxLagBytes, commit, Stage.FOLLOWING, beganEmpty, reason);
  }

  FeedState withMaxLag(long bytes) {
    return new FeedState(name, store, bytes, acknowledged, stage, beganEmpty, reason);
  }

  FeedState brokenBecause(String why) {
    return new FeedState(name, store, maxLagBytes, acknowledged, Stage.BROKEN, beganEmpty, why);
  }

  void checkLive() {
    if (!isLive()) {
      throw new BrokenFeedException(name, reason);
    }
  }

  /** Its lag behind the store's last commit. */
  ChangeFeedStats statsAt(Mark last) {
    record Lag(
        String name, long lagCommits, long lagBytes, long maxLagBytes, Optional<String> broken)
        implements ChangeFeedStats {}
    return isLive()
        ? new Lag(
            name,
            Math.max(0, last.commits() - acknowledged.commits()),
            Math.max(0, last.bytes() - acknowledged.bytes()),
            maxLagBytes,
            Optional.empty())
        : new Lag(name, 0, 0, maxLagBytes, Optional.of(reason));
  }

  byte[] encode() {
    ByteWriter out = new ByteWriter(64);
    out.putUuid(store);
    out.putVarint(maxLagBytes);
    acknowledged.encode(out);
    out.putSized(stage.name().getBytes(UTF_8));
    out.putByte(beganEmpty ? 1 : 0);
    out.putSized(reason.getBytes(UTF_8));
    return out.toArray();
  }

  static FeedState decode(Entry entry) {
    ByteReader in = new ByteReader(entry.value(), 0, entry.value().length);
    return new FeedState(
        FeedKeys.nameIn(entry.key()),
        in.getUuid(),
        in.getVarint(),
        Mark.decode(in),
        Stage.valueOf(new String(in.getSized(), UTF_8)),
        in.getByte() == 1,
        new String(in.getSized(), UTF_8));
  }
}
