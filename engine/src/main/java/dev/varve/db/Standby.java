package dev.varve.db;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Change;
import dev.varve.api.Commit;
import dev.varve.api.Ingestion;
import dev.varve.api.KeyspaceLoader;
import dev.varve.base.Deadlines;
import dev.varve.base.StoredKey;
import dev.varve.base.ValueType;
import dev.varve.feed.Applied;
import dev.varve.feed.ChangeFeeds;
import dev.varve.ingest.DbIngestion;
import dev.varve.keyspace.KeyspaceRegistry;
import dev.varve.manifest.StoreIdentity;
import dev.varve.read.KeyspaceData;
import dev.varve.task.Mutex;
import dev.varve.version.VersionSet;
import dev.varve.wal.Batch;
import dev.varve.wal.BatchWriter;
import dev.varve.wal.CommitHeader;
import dev.varve.wal.Position;
import dev.varve.write.Committer;
import dev.varve.write.Preconditions;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Repeats the commits of another store, its <em>source</em>, each once and with no gap.
 *
 * <p>Its position in the source's history is an entry, written in the same batch as each commit. A
 * checkpoint or a restored backup that has applied nothing has its position in the manifest.
 */
record Standby(
    VersionSet versions,
    ChangeFeeds feeds,
    KeyspaceRegistry keyspaces,
    Committer committer,
    Supplier<DbIngestion> ingestions,
    Mutex lock) {
  /** Returns false if the store has the commit already. */
  boolean apply(Commit commit) {
    committer.checkWritable();
    return lock.locked(() -> applyIfNext(commit));
  }

  private StoreIdentity identity() {
    return requireNonNull(versions.identity());
  }

  private boolean applyIfNext(Commit commit) {
    CommitHeader header = CommitHeader.decode(CommitHeader.checked(commit.toChunks().get(0), 0, 0));

    if (!isNext(header)) {
      return false;
    }
    BatchWriter batch = BatchWriter.forRecord(256);
    new Applied(header.store(), header.position(), identity().id()).addTo(batch);
    if (header.isIngestion()) {
      try (DbIngestion ingestion = ingestions.get()) {
        commit.changes().forEach(change -> ingest(change, ingestion));
        ingestion.putOwnEntries(batch.toArray());
        ingestion.commit();
      }
    } else {
      write(commit, batch);
    }
    return true;
  }

  /** False if the store has the commit. Throws if it can be neither that nor the next. */
  private boolean isNext(CommitHeader commit) {
    if (commit.store().equals(identity().id())) {
      if (commit.position().sequence() > versions.lastSequence()) {
        throw new IllegalArgumentException(
            "the store is a copy of the files of the one that made the commit; start from a checkpoint or a backup");
      }
      return false;
    }
    Position mine = positionIn(commit.store());
    if (mine == null) {
      if (!commit.isFirst()) {
        throw new IllegalArgumentException(
            "the store has applied no commit, so it must start with the first of a change feed; or start from a checkpoint or a backup");
      } else if (commit.afterEmpty() == feeds.hasKeys()) {
        throw new IllegalArgumentException(
            commit.afterEmpty()
                ? "the store has keys, and the commit's store had none before it; start from an empty store"
                : "the store is empty, and the commit's store was not; copy the feed's snapshot first, or start from a checkpoint or a backup");
      }
      return true;
    }
    Position theirs = commit.position();
    boolean isExact = mine.millis() != Position.NO_TIME;
    if (isExact
        ? theirs.equals(mine)
            || (theirs.sequence() < mine.sequence() && theirs.millis() <= mine.millis())
        : theirs.sequence() <= mine.sequence()) {
      return false;
    } else if (commit.previous().sequence() > mine.sequence()) {
      throw new IllegalArgumentException(
          "commits are missing: the store has those up to %s, and commit %s comes after %s"
              .formatted(mine.sequence(), theirs.sequence(), commit.previous().sequence()));
    } else if (isExact && !commit.previous().equals(mine)) {
      throw new IllegalArgumentException(
          "commit %s is from another history than commit %s, which the store has; were older files of its source put back?"
              .formatted(theirs.sequence(), mine.sequence()));
    }
    return true;
  }

  /** Null for a store that has no source yet. Throws if it has another. */
  private @Nullable Position positionIn(UUID source) {
    Applied applied = Applied.read(feeds);
    if (applied != null && applied.source().equals(source)) {
      return applied.position();
    }
    // A copy of a standby can go on with that standby's source, or with the standby itself.
    UUID known =
        applied != null && applied.holder().equals(identity().id())
            ? applied.source()
            : identity().source();
    if (known != null && !known.equals(source)) {
      throw new IllegalArgumentException(
          "the commit is from the store %s, and this one is a copy of %s".formatted(source, known));
    }
    return known == null ? null : Position.after(identity().sourceSequence());
  }

  /**
   * Keyspaces have other ids here, so they are found by name. Creating or dropping one is a commit
   * of its own, and comes before the position: after a crash in between, doing it again changes
   * nothing.
   */
  private void write(Commit commit, BatchWriter batch) {
    Map<String, KeyspaceData> used = new HashMap<>();
    for (Change change : commit.changes()) {
      String name = change.keyspace();
      if (change.kind() == Change.Kind.DROP_KEYSPACE) {
        keyspaces.drop(name);
      } else {
        add(
            change,
            name.isEmpty()
                ? StoredKey.DEFAULT_KEYSPACE
                : used.computeIfAbsent(name, same -> keyspaces.dataOf(keyspaces.open(same))).id,
            batch);
      }
    }
    committer.write(Batch.of(batch.toArray()), new Preconditions(List.copyOf(used.values()), null));
  }

  private static void add(Change change, int keyspace, BatchWriter batch) {
    long deadline = change.expiresAt().map(Instant::toEpochMilli).orElse(Deadlines.NEVER);
    long time = change.time().toEpochMilli();
    long lifetime = deadline == Deadlines.NEVER ? 0 : deadline - time;
    switch (change.kind()) {
      case PUT -> batch.add(keyspace, change.key(), change.value(), deadline);
      case DELETE -> batch.add(keyspace, change.key(), null);
      case DELETE_RANGE ->
          batch.addRangeDeletion(keyspace, change.range().start(), change.range().end());
      case ADD -> batch.addIncrement(keyspace, change.key(), change.amount(), time, lifetime);
      case APPEND ->
          batch.addOperand(
              ValueType.APPEND, keyspace, change.key(), change.value(), time, lifetime);
      case CREATE_KEYSPACE, DROP_KEYSPACE -> {}
    }
  }

  private static void ingest(Change change, Ingestion ingestion) {
    KeyspaceLoader loader =
        change.keyspace().isEmpty() ? ingestion : ingestion.keyspace(change.keyspace());
    if (change.kind() == Change.Kind.PUT) {
      change
          .expiresAt()
          .ifPresentOrElse(
              deadline -> loader.put(change.key(), change.value(), deadline),
              () -> loader.put(change.key(), change.value()));
    }
  }
}
