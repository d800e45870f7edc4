package dev.varve.feed;

import dev.varve.api.Scan;
import dev.varve.base.KeySpan;
import dev.varve.base.StoredKey;
import dev.varve.read.KeyspaceReader;
import dev.varve.version.ReadState;
import dev.varve.version.VersionSet;
import dev.varve.wal.Batch;
import dev.varve.wal.BatchWriter;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What a store's tree says of change feeds, when the store is opened.
 *
 * @param inherited the feeds of the store that this one is a copy of
 * @param last the last commit that was recorded, if any is kept or a feed is live
 */
record StoredFeeds(List<FeedState> own, List<FeedState> inherited, Optional<Mark> last) {
  /** A store that has never had a feed reads nothing. */
  static StoredFeeds read(KeyspaceReader entries) {
    VersionSet versions = entries.reads.versions;
    ReadState state = versions.current();
    if (state.memtables().stream().noneMatch(memtable -> memtable.overlaps(KeySpan.FEEDS))
        && state.version().runs().stream()
            .allMatch(run -> run.overlapping(KeySpan.FEEDS).isEmpty())) {
      return new StoredFeeds(List.of(), List.of(), Optional.empty());
    }
    try (Scan states = entries.scan(FeedKeys.FEEDS);
        Scan copies = entries.scanReverse(FeedKeys.headersAfter(0))) {
      List<FeedState> all = states.stream().map(FeedState::decode).toList();
      Stream<Mark> newestCopy =
          copies.stream().findFirst().stream()
              .map(entry -> Outbox.Head.decode(entry.value()).mark());
      Predicate<FeedState> isOwn = feed -> feed.store().equals(versions.storeId());
      return new StoredFeeds(
          all.stream().filter(isOwn).toList(),
          all.stream().filter(isOwn.negate()).toList(),
          Stream.concat(
                  newestCopy, all.stream().filter(FeedState::isLive).map(FeedState::acknowledged))
              .max(Comparator.comparingLong(Mark::sequence)));
    }
  }

  /** Whether it has inherited feeds, or copies that no feed needs. */
  boolean hasLeftovers() {
    return !inherited.isEmpty() || (last.isPresent() && own.stream().noneMatch(FeedState::isLive));
  }

  /**
   * The batch that deletes those. If the source of this store was recording, its last commit is
   * this store's exact position, which the batch keeps unless the store has one.
   */
  Batch withoutLeftovers(boolean hasPosition) {
    BatchWriter batch = new BatchWriter();
    inherited.forEach(
        feed -> batch.add(StoredKey.NAMES_KEYSPACE, FeedKeys.feed(feed.name()), null));
    Optional<FeedState> live = inherited.stream().filter(FeedState::isLive).findAny();
    if (live.isPresent() && own.isEmpty() && !hasPosition) {
      // This store has applied nothing itself, so it is not the holder.
      new Applied(live.get().store(), last.orElseThrow().position(), live.get().store())
          .addTo(batch);
    }
    Outbox.addTrim(batch, own.stream());
    return Batch.of(batch.toArray());
  }
}
