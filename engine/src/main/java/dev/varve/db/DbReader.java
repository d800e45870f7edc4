package dev.varve.db;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Explanation;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.api.Step;
import dev.varve.api.StoreReader;
import dev.varve.base.Deadlines;
import dev.varve.base.Direction;
import dev.varve.base.KeySpan;
import dev.varve.base.Limits;
import dev.varve.version.ReadState;
import dev.varve.version.ReadView;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where every read starts. It is one way of looking at the store: a keyspace, now or at a snapshot,
 * with filters or without.
 *
 * <p>A read pins a {@link ReadState}, makes a {@link ReadView} of it, and hands that to a {@link
 * Lookup} or a {@link DbIterator}.
 */
public class DbReader implements StoreReader {
  /** A key's value, or null, with its deadline. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Found(byte @Nullable [] value, long deadline) {}

  final OpenReads reads;
  final int keyspace;
  private final @Nullable DbSnapshot snapshot;
  private final boolean useFilters;

  /** Reads the latest state, with filters. */
  DbReader(OpenReads reads, int keyspace) {
    this(reads, keyspace, null, true);
  }

  DbReader(OpenReads reads, int keyspace, @Nullable DbSnapshot snapshot, boolean useFilters) {
    this.reads = reads;
    this.keyspace = keyspace;
    this.snapshot = snapshot;
    this.useFilters = useFilters;
  }

  @Override
  public final byte @Nullable [] get(byte[] key) {
    return lookUp(key, null);
  }

  private byte @Nullable [] lookUp(byte[] key, Lookup.@Nullable Trace trace) {
    Limits.check("key", requireNonNull(key, "key").length, Limits.KEY_BYTES);
    ReaderSlots.Slot slot = reads.slots.take();
    try {
      return slot.lookup.get(viewOf(slot.pin()), keyspace, key, useFilters, trace);
    } finally {
      slot.giveBack();
    }
  }

  /**
   * What this reader sees of a pinned state. The checks come last: a snapshot is marked as closed
   * before its versions may go, and a keyspace as dropped before its keys do.
   */
  ReadView viewOf(ReadState state) {
    if (snapshot != null) {
      return snapshot.viewOf(state);
    }
    ReadView view = ReadView.latest(state, reads.versions.lastSequence());
    checkNotDropped();
    return view;
  }

  void checkNotDropped() {}

  /** The value and its deadline from one lookup, so that the key cannot expire between the two. */
  public final Found find(byte[] key) {
    Lookup.Trace trace = new Lookup.Trace(null);
    return new Found(lookUp(key, trace), trace.deadline);
  }

  @Override
  public final Optional<Instant> expiresAt(byte[] key) {
    long deadline = find(key).deadline();
    return deadline == Deadlines.NEVER
        ? Optional.empty()
        : Optional.of(Instant.ofEpochMilli(deadline));
  }

  @Override
  public final Explanation explain(byte[] key) {
    List<Step> steps = new ArrayList<>();
    byte[] value = lookUp(key, new Lookup.Trace(steps));
    return new Explanation(key.clone(), value, List.copyOf(steps));
  }

  @Override
  public final Scan scan(KeyRange range) {
    return new DbScan(this, spanOf(range), Direction.FORWARD);
  }

  @Override
  public final Scan scanReverse(KeyRange range) {
    return new DbScan(this, spanOf(range), Direction.BACKWARD);
  }

  final KeySpan spanOf(KeyRange range) {
    return KeySpan.of(keyspace, requireNonNull(range, "range").start(), range.end());
  }

  @Override
  public final StoreReader withoutFilters() {
    DbReader filtered = this;
    return new DbReader(reads, keyspace, snapshot(), false) {
      @Override
      void checkNotDropped() {
        filtered.checkNotDropped();
      }
    };
  }

  /** The snapshot that this reads at, if any. Holding it keeps it from counting as abandoned. */
  @Nullable DbSnapshot snapshot() {
    return snapshot;
  }
}
