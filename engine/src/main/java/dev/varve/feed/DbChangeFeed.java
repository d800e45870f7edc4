package dev.varve.feed;

import static java.util.Objects.requireNonNull;

import dev.varve.api.ChangeFeed;
import dev.varve.api.Commit;
import dev.varve.api.Entry;
import dev.varve.api.Scan;
import dev.varve.api.Snapshot;
import dev.varve.base.ByteWriter;
import dev.varve.error.BrokenFeedException;
import dev.varve.read.DbSnapshot;
import dev.varve.task.Mutex;
import dev.varve.wal.CommitHeader;
import java.time.Duration;
import java.util.AbstractList;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One opening of a change feed. It reads the {@link Outbox} from the feed's position on. */
final class DbChangeFeed implements ChangeFeed {
  /** A larger commit is not read until it is used. */
  private static final long MAX_BYTES_IN_HEAP = Runtime.getRuntime().maxMemory() / 16;

  private final ChangeFeeds feeds;
  private final String name;
  private final boolean isNew;

  /** The start of a new feed, until it is handed out or no longer wanted. */
  private final AtomicReference<DbSnapshot.@Nullable Pinned> start;

  // The lock guards the rest. It is not held while waiting for a commit.
  private final Mutex lock;
  private final Queue<Outbox.Head> readAhead = new ArrayDeque<>();

  /** The last commit that was given. */
  private volatile Mark given;

  private boolean gaveSnapshot;

  /** While the snapshot is open, the feed stays new. */
  private volatile boolean copying;

  DbChangeFeed(ChangeFeeds feeds, FeedState state, DbSnapshot.@Nullable Pinned start, Mutex lock) {
    this.feeds = feeds;
    this.name = state.name();
    this.isNew = state.stage() == FeedState.Stage.NEW;
    this.start = new AtomicReference<>(start);
    this.lock = lock;
    this.given = state.acknowledged();
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public boolean isNew() {
    return isNew;
  }

  @Override
  public Snapshot snapshot() {
    return lock.locked(
        () -> {
          boolean isStillNew = feeds.checkUsable(this).stage() == FeedState.Stage.NEW;
          DbSnapshot.Pinned pinned = start.getAndSet(null);
          if (pinned == null && isStillNew && !gaveSnapshot) {
            pinned = feeds.restart(this);
            given = feeds.checkUsable(this).acknowledged();
          } else if (pinned == null) {
            throw new IllegalStateException(
                "only a new change feed has a snapshot, and only once, before it has acknowledged anything; to start again, drop the feed");
          }
          gaveSnapshot = true;
          copying = true;
          return feeds.snapshotOf(
              pinned,
              () -> {
                copying = false;
                feeds.markStarted(this);
              });
        });
  }

  void releaseSnapshot() {
    DbSnapshot.Pinned pinned = start.getAndSet(null);
    if (pinned != null) {
      pinned.hold.close("the snapshot is closed");
    }
  }

  @Override
  public @Nullable Commit poll(Duration timeout) {
    if (requireNonNull(timeout, "timeout").isNegative()) {
      throw new IllegalArgumentException("timeout must not be negative, but is " + timeout);
    }
    long begin = System.nanoTime();
    long limit = Math.min(TimeUnit.NANOSECONDS.convert(timeout), Long.MAX_VALUE / 2);
    while (true) {
      Commit commit = lock.locked(this::next);
      long left = limit - (System.nanoTime() - begin);
      if (commit != null || left <= 0) {
        return commit;
      }
      feeds.awaitCommitAfter(given.sequence(), this, Duration.ofNanos(left));
    }
  }

  private @Nullable Commit next() {
    FeedState state = feeds.checkUsable(this);
    if (state.stage() == FeedState.Stage.NEW && !copying) {
      feeds.markStarted(this);
    }
    if (feeds.outbox().last().sequence() <= given.sequence()) {
      return null;
    }
    if (readAhead.isEmpty()) {
      readHeads();
    }
    Outbox.Head head = readAhead.peek();
    if (head == null || !head.header().previous().equals(given.position())) {
      readAhead.clear();
      feeds.settledStateOf(this); // It throws if the feed has just been broken or dropped.
      throw new BrokenFeedException(name, "the store no longer has its next commit");
    }
    feeds.awaitDurable(head.mark().sequence());
    boolean isFirst =
        state.stage() != FeedState.Stage.FOLLOWING && given.equals(state.acknowledged());
    List<byte[]> chunks =
        new StoredChunks(
            isFirst ? head.header().asFirst(state.beganEmpty()) : head.header(), head.writes());
    Commit commit =
        Commit.fromChunks(
            head.mark().bytes() - given.bytes() <= MAX_BYTES_IN_HEAP
                ? List.copyOf(chunks)
                : chunks);
    given = readAhead.remove().mark();
    return commit;
  }

  /** A scan for each commit would cost more than the commit did. */
  private void readHeads() {
    try (Scan scan = feeds.entries.scan(FeedKeys.headersAfter(given.sequence()))) {
      long bytes = 0;
      for (Iterator<Entry> entries = scan.iterator();
          bytes < Outbox.CHUNK_BYTES && entries.hasNext(); ) {
        byte[] value = entries.next().value();
        readAhead.add(Outbox.Head.decode(value));
        bytes += value.length;
      }
    }
  }

  /** A commit's chunks, each of which is read from the store when it is asked for. */
  private final class StoredChunks extends AbstractList<byte[]> {
    private final CommitHeader header;
    private final byte[] writes;

    StoredChunks(CommitHeader header, byte[] writes) {
      this.header = header;
      this.writes = writes;
    }

    @Override
    public int size() {
      return 1 + header.chunks();
    }

    @Override
    public byte[] get(int index) {
      long sequence = header.position().sequence();
      byte[] chunk;
      if (Objects.checkIndex(index, size()) == 0) {
        ByteWriter first = new ByteWriter(Outbox.HEADER_BYTES + writes.length);
        header.encode(first);
        first.put(writes);
        chunk = first.toArray();
      } else {
        chunk = feeds.entries.get(FeedKeys.chunk(sequence, index));
      }
      if (chunk == null) {
        throw feeds.settledStateOf(DbChangeFeed.this).acknowledged().sequence() >= sequence
            ? new IllegalStateException(
                "a commit that is too large for the heap must be used before it is acknowledged")
            : new BrokenFeedException(name, "the store no longer has all of its next commit");
      }
      return CommitHeader.withChecksum(chunk, sequence, index);
    }
  }

  @Override
  public void acknowledge(Commit commit) {
    requireNonNull(commit, "commit");
    feeds.update(
        this,
        state -> {
          boolean isOurs = commit.storeId().equals(state.store());
          if (isOurs && commit.sequence() <= state.acknowledged().sequence()) {
            return state;
          }
          Mark mark = isOurs ? markOfGiven(commit.sequence()) : null;
          if (mark == null) {
            throw new IllegalArgumentException(
                commit + " was not given by this opening of the feed");
          } else if (copying) {
            throw new IllegalStateException(
                "close the feed's snapshot before you acknowledge a commit");
          }
          return state.after(mark);
        });
    releaseSnapshot();
  }

  /** Null unless it has given this commit. That is usually the last one, which takes no read. */
  private @Nullable Mark markOfGiven(long sequence) {
    Mark last = given;
    if (sequence >= last.sequence()) {
      return sequence == last.sequence() ? last : null;
    }
    byte[] head = feeds.entries.get(FeedKeys.header(sequence));
    return head == null ? null : Outbox.Head.decode(head).mark();
  }

  @Override
  public void close() {
    releaseSnapshot();
    try {
      if (!copying) {
        feeds.markStarted(this);
      }
    } finally {
      feeds.close(this);
    }
  }
}
