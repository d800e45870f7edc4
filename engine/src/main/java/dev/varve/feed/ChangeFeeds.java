package dev.varve.feed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.api.ChangeFeed;
import dev.varve.api.ChangeFeedStats;
import dev.varve.api.Codecs;
import dev.varve.api.Snapshot;
import dev.varve.base.Limits;
import dev.varve.base.StoredKey;
import dev.varve.disk.Failures;
import dev.varve.error.BrokenFeedException;
import dev.varve.read.DbSnapshot;
import dev.varve.read.KeyspaceCensus;
import dev.varve.read.KeyspaceReader;
import dev.varve.task.Mutex;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import dev.varve.util.Log;
import dev.varve.util.Printable;
import dev.varve.version.VersionSet;
import dev.varve.wal.Batch;
import dev.varve.wal.BatchWriter;
import dev.varve.wal.Position;
import dev.varve.write.CommitQueue;
import dev.varve.write.LogSyncer;
import dev.varve.write.Preconditions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Owns the change feeds of a store: creates, advances, breaks and drops them. The feeds share one
 * {@link Outbox}, which keeps what the slowest has not acknowledged.
 *
 * <p>The outbox starts recording before the first feed is written, and stops after the last has
 * been broken or dropped. So whatever a crash leaves, a live feed has every commit. Copies that
 * belong to no feed are deleted at the next opening.
 *
 * <p>Its own writes are small, and mostly give space back, so they go straight to the commit queue.
 */
public final class ChangeFeeds {
  public static final long DEFAULT_MAX_LAG_BYTES = 1 << 30;

  private final Outbox outbox;

  /** Reads this package's keys. Its reads are in no statistic. */
  final KeyspaceReader entries;

  private final KeyspaceReader store;
  private final VersionSet versions;
  private final CommitQueue commits;
  private final LogSyncer syncer;
  private final Scheduler scheduler;
  private final StoreStatus status;

  /** Guards every change of a feed, with its write. */
  private final Mutex lock;

  private final Map<String, FeedState> feeds = new ConcurrentSkipListMap<>();
  private final Map<String, DbChangeFeed> open = new ConcurrentHashMap<>();

  /** When the outbox has taken this many bytes in all, some feed is at its cap. */
  private volatile long capBytes = Long.MAX_VALUE;

  private final AtomicInteger pollers = new AtomicInteger();

  /** {@code store} reads the store's own keys. */
  public ChangeFeeds(
      Outbox outbox,
      KeyspaceReader entries,
      KeyspaceReader store,
      CommitQueue commits,
      LogSyncer syncer,
      Scheduler scheduler,
      StoreStatus status) {
    this.outbox = outbox;
    this.entries = entries;
    this.store = store;
    this.versions = store.reads.versions;
    this.commits = commits;
    this.syncer = syncer;
    this.scheduler = scheduler;
    this.status = status;
    this.lock = scheduler.newMutex(false);
  }

  /**
   * Finds the stored feeds, before the store takes any write. A read-only store may do so again.
   */
  public void load() {
    StoredFeeds stored = StoredFeeds.read(entries);
    stored.own().forEach(feed -> feeds.put(feed.name(), feed));
    feeds.values().retainAll(stored.own());
    if (live().findAny().isPresent()) {
      outbox.start(stored.last().orElseThrow());
      noteCaps();
    }
    if (!status.isReadOnly() && stored.hasLeftovers()) {
      Failures.warnOnly(() -> write(stored.withoutLeftovers(Applied.read(this) != null)));
    }
  }

  /** Opens the feed, and creates it if need be. Without a cap it keeps the one that it has. */
  public ChangeFeed open(String name, OptionalLong maxLagBytes) {
    Limits.checkName("change feed", Codecs.STRING.encode(requireNonNull(name, "name")));
    return lock.locked(
        () -> {
          if (open.containsKey(name)) {
            throw new IllegalStateException(
                "the change feed " + Printable.quoted(name.getBytes(UTF_8)) + " is open already");
          }
          FeedState known = feeds.get(name);
          long cap =
              maxLagBytes.orElse(known == null ? DEFAULT_MAX_LAG_BYTES : known.maxLagBytes());
          DbSnapshot.Pinned start = null;
          if (known == null) {
            start = create(name, cap);
          } else {
            known.checkLive();
            if (cap != known.maxLagBytes()) {
              save(known.withMaxLag(cap));
            }
          }
          DbChangeFeed feed =
              new DbChangeFeed(this, stateOf(name), start, scheduler.newMutex(false));
          open.put(name, feed);
          return feed;
        });
  }

  /** Returns the snapshot that the feed starts from, which is durable. */
  private DbSnapshot.Pinned create(String name, long maxLagBytes) {
    record Start(Mark mark, DbSnapshot.Pinned snapshot) {}
    Start start =
        commits.exclusively(
            switcher -> {
              if (!outbox.isRecording()) {
                outbox.start(new Mark(Position.after(versions.lastSequence()), 0, 0));
              }
              return new Start(outbox.last(), new DbSnapshot.Pinned(store.reads, false));
            });
    try {
      boolean isEmpty = !hasKeysAt(start.snapshot);
      save(
          new FeedState(
              name,
              requireNonNull(versions.storeId()),
              maxLagBytes,
              start.mark,
              FeedState.Stage.NEW,
              isEmpty,
              ""));
      syncer.sync();
      return start.snapshot;
    } catch (RuntimeException | Error e) {
      start.snapshot.hold.close("the change feed was not created");
      stopIfUnused();
      throw e;
    }
  }

  /** Whether the store has any key, in any keyspace. */
  public boolean hasKeys() {
    DbSnapshot.Pinned now = new DbSnapshot.Pinned(store.reads, false);
    try {
      return hasKeysAt(now);
    } finally {
      now.hold.close("the snapshot is closed");
    }
  }

  private boolean hasKeysAt(DbSnapshot.Pinned snapshot) {
    try (VersionSet.Pin pin = versions.pin()) {
      return KeyspaceCensus.hasKeys(
          snapshot.viewOf(pin.state(), store.keyspace), scheduler.currentTimeMillis());
    }
  }

  /** Starts a feed again from the present, since no snapshot outlives the opening that took it. */
  DbSnapshot.Pinned restart(DbChangeFeed feed) {
    return lock.locked(() -> create(feed.name(), checkUsable(feed).maxLagBytes()));
  }

  Snapshot snapshotOf(DbSnapshot.Pinned start, Runnable onClose) {
    return new DbSnapshot(store.reads, store.keyspace, start, onClose);
  }

  /**
   * Ends a feed's being new. It does nothing if the feed has ended, or the store takes no writes.
   */
  void markStarted(DbChangeFeed feed) {
    lock.runLocked(
        () -> {
          FeedState state = feeds.get(feed.name());
          if (state != null
              && state.stage() == FeedState.Stage.NEW
              && feed.equals(open.get(feed.name()))
              && status.acceptsWork()) {
            save(state.started());
          }
        });
  }

  /** Waits for any change of a feed that is under way, and then does as {@link #checkUsable}. */
  FeedState settledStateOf(DbChangeFeed feed) {
    return lock.locked(() -> checkUsable(feed));
  }

  /** Changes the state of an open feed, unless the function returns it as it is. */
  void update(DbChangeFeed feed, UnaryOperator<FeedState> change) {
    lock.runLocked(
        () -> {
          FeedState before = checkUsable(feed);
          FeedState after = change.apply(before);
          if (!after.equals(before)) {
            save(after);
          }
        });
  }

  /** Returns the feed's state, or throws why it can no longer be used. */
  FeedState checkUsable(DbChangeFeed feed) {
    status.checkOpen();
    FeedState state = feeds.get(feed.name());
    if (state == null || !feed.equals(open.get(feed.name()))) {
      throw new IllegalStateException(
          "the change feed "
              + Printable.quoted(feed.name().getBytes(UTF_8))
              + " has been closed or dropped");
    }
    state.checkLive();
    return state;
  }

  private FeedState stateOf(String name) {
    return requireNonNull(feeds.get(name));
  }

  void close(DbChangeFeed feed) {
    open.remove(feed.name(), feed);
    scheduler.signal();
  }

  /** {@code writer} commits a batch of deletions, which it can do even on a full disk. */
  public boolean drop(String name, Consumer<Batch> writer) {
    status.checkNotReadOnly();
    return lock.locked(
        () -> {
          boolean exists = feeds.containsKey(requireNonNull(name, "name"));
          if (exists) {
            replace(name, null, writer);
          }
          return exists;
        });
  }

  /** Breaks each feed that is past its cap, or will be after a commit of this size. */
  public void enforceCaps(long commitBytes) {
    if (outbox.isRecording() && outbox.last().bytes() + commitBytes > capBytes) {
      breakIf(
          feed -> feed.lagBytes() + commitBytes > feed.maxLagBytes(),
          feed -> "it fell more than " + Printable.size(feed.maxLagBytes()) + " behind");
    }
  }

  /**
   * Must follow each commit. That has been made, so a failure here waits for the next write to meet
   * it.
   */
  public void afterCommit() {
    if (outbox.isRecording()) {
      if (pollers.get() > 0) {
        scheduler.signal();
      }
      if (outbox.last().bytes() > capBytes && status.acceptsWork()) {
        Failures.warnOnly(() -> enforceCaps(0));
      }
    }
  }

  /**
   * Breaks each feed that would hold back at least {@code leastBytes} after a commit of this size,
   * and returns whether there was one.
   */
  public boolean breakForRoom(long commitBytes, long leastBytes) {
    return outbox.isRecording()
        && breakIf(
            feed -> feed.lagBytes() + commitBytes >= leastBytes,
            feed ->
                "the disk ran short while it was "
                    + Printable.size(feed.lagBytes() + commitBytes)
                    + " behind");
  }

  private boolean breakIf(
      Predicate<ChangeFeedStats> condition, Function<ChangeFeedStats, String> reason) {
    return lock.locked(
        () -> {
          List<ChangeFeedStats> chosen =
              stats().stream()
                  .filter(feed -> feed.broken().isEmpty() && condition.test(feed))
                  .toList();
          for (ChangeFeedStats feed : chosen) {
            save(stateOf(feed.name()).brokenBecause(reason.apply(feed)));
            Log.warning(
                "in "
                    + status.directory()
                    + ", "
                    + new BrokenFeedException(feed.name(), reason.apply(feed)).getMessage(),
                null);
          }
          return !chosen.isEmpty();
        });
  }

  private void save(FeedState feed) {
    replace(feed.name(), feed, this::write);
  }

  /** Stores or deletes a feed, and in the same write deletes the copies that then no feed needs. */
  private void replace(String name, @Nullable FeedState feed, Consumer<Batch> writer) {
    BatchWriter batch = new BatchWriter();
    batch.add(StoredKey.NAMES_KEYSPACE, FeedKeys.feed(name), feed == null ? null : feed.encode());
    Outbox.addTrim(
        batch,
        Stream.concat(live().filter(other -> !other.name().equals(name)), Stream.ofNullable(feed)));
    writer.accept(Batch.of(batch.toArray()));
    feeds.compute(name, (same, old) -> feed);
    noteCaps();
    if (feed == null || !feed.isLive()) {
      DbChangeFeed reader = feed == null ? open.remove(name) : open.get(name);
      if (reader != null) {
        reader.releaseSnapshot();
      }
      scheduler.signal();
      stopIfUnused();
    }
  }

  private void stopIfUnused() {
    if (live().findAny().isEmpty()) {
      commits.runExclusively(switcher -> outbox.stop());
      // Commits may have been recorded since the last feed went.
      if (status.acceptsWork()) {
        BatchWriter batch = new BatchWriter();
        Outbox.addTrim(batch, Stream.empty());
        write(Batch.of(batch.toArray()));
      }
    }
  }

  private void noteCaps() {
    capBytes =
        live()
            .mapToLong(
                feed ->
                    feed.acknowledged().bytes() + Math.min(feed.maxLagBytes(), Long.MAX_VALUE / 2))
            .min()
            .orElse(Long.MAX_VALUE);
  }

  private Stream<FeedState> live() {
    return feeds.values().stream().filter(FeedState::isLive);
  }

  private void write(Batch batch) {
    commits.write(batch, Preconditions.NONE);
  }

  public Outbox outbox() {
    return outbox;
  }

  /** Makes sure that the commit with this sequence number is durable. */
  void awaitDurable(long sequence) {
    if (syncer.durableSequence() < sequence) {
      syncer.sync();
    }
  }

  /** Waits for a commit after this one, or until the feed can no longer be used. */
  void awaitCommitAfter(long sequence, DbChangeFeed feed, Duration limit) {
    pollers.incrementAndGet();
    try {
      scheduler.awaitUntil(
          () -> {
            checkUsable(feed);
            return outbox.last().sequence() > sequence;
          },
          limit);
    } finally {
      pollers.decrementAndGet();
    }
  }

  /** The feeds by name. */
  public List<ChangeFeedStats> stats() {
    Mark last = outbox.last();
    return feeds.values().stream().map(feed -> feed.statsAt(last)).toList();
  }
}
