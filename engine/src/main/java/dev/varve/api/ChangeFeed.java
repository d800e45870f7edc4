package dev.varve.api;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Gives every commit of a store once it is durable, whole and in order. The store keeps each until
 * it has been acknowledged, across restarts too.
 *
 * <pre>{@code
 * try (ChangeFeed feed = db.changeFeed("search")) {
 *   if (feed.isNew()) {
 *     try (Snapshot start = feed.snapshot()) {
 *       copy(start);
 *     }
 *   }
 *   while (running) {
 *     Commit commit = feed.poll(Duration.ofSeconds(1));
 *     if (commit != null) {
 *       commit.changes().forEach(this::use);
 *       feed.acknowledge(commit);
 *     }
 *   }
 * }
 * }</pre>
 *
 * <p>Safe for any number of threads. Each commit goes to one of those that poll, but an
 * acknowledgement covers all earlier commits, also those that another thread is still working on.
 */
public interface ChangeFeed extends AutoCloseable {
  /** The name that it was opened with. */
  String name();

  /**
   * Whether its consumer has yet to copy the {@link #snapshot}. A feed is new when it is created.
   * It is new at later openings too, until its snapshot has been closed, or it has been polled or
   * closed without one. So a copy that a crash cut short is made again.
   */
  boolean isNew();

  /**
   * The store as it was just before the feed's first commit. Close it once it has been copied. If
   * an earlier opening created the feed, this starts the feed again from the present.
   *
   * @throws IllegalStateException unless the feed {@link #isNew}, and this is the first call, and
   *     nothing has been acknowledged
   */
  Snapshot snapshot();

  /**
   * The next commit, or null if there is none within the timeout. If that commit is not yet
   * durable, this syncs. An interrupt does not end the wait, but {@link #close} does.
   *
   * @throws dev.varve.error.BrokenFeedException if the store has had to give up commits that were
   *     not acknowledged
   * @throws IllegalStateException if the feed or the store is closed, before or during the call
   */
  @Nullable Commit poll(Duration timeout);

  /**
   * Lets the store forget this commit and all before it. The feed's next opening starts after it.
   * It costs one write, and is as durable as any other, so acknowledge the last of many where that
   * matters.
   *
   * @throws IllegalArgumentException if this opening has not given the commit
   * @throws IllegalStateException if the snapshot is still open
   */
  void acknowledge(Commit commit);

  /** Ends this opening. The feed stays, and the store keeps commits for it until it is dropped. */
  @Override
  void close();
}
