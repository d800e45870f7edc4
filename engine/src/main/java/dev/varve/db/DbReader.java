package dev.varve.db;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Cursor;
import dev.varve.api.Explanation;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.api.ScanExplanation;
import dev.varve.api.Step;
import dev.varve.api.StoreReader;
import dev.varve.base.Deadlines;
import dev.varve.base.Direction;
import dev.varve.base.KeySpan;
import dev.varve.base.Limits;
import dev.varve.base.StoredKey;
import dev.varve.sstable.RowCache;
import dev.varve.sstable.StoredKeyHash;
import dev.varve.version.Lookup;
import dev.varve.version.ReadState;
import dev.varve.version.ReadView;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Where every read starts. It is one way of looking at the store: a keyspace, at some moment, with
 * filters or without.
 *
 * <p>A read pins a {@link ReadState}, makes a {@link ReadView} of it, and hands that to a {@link
 * Lookup} or a {@link DbCursor}.
 */
public class DbReader implements StoreReader {
  /** A key's value, or null, with its deadline. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Found(byte @Nullable [] value, long deadline) {}

  final OpenReads reads;
  final KeyspaceData keyspace;
  final ReadViewSource views;
  final LongSupplier clock;
  final boolean useFilters;

  DbReader(OpenReads reads, KeyspaceData keyspace, ReadViewSource views, boolean useFilters) {
    this.reads = reads;
    this.keyspace = keyspace;
    this.views = views;
    this.clock = views.clock(reads.clock);
    this.useFilters = useFilters;
  }

  @Override
  public final byte @Nullable [] get(byte[] key) {
    ReaderSlots.Slot slot = reads.slots.take();
    try {
      return lookUp(slot, key, Lookup.Wanted.VALUE, null) ? slot.lookup.takeValue() : null;
    } finally {
      slot.giveBack();
    }
  }

  @Override
  public final int get(byte[] key, byte[] buffer) {
    requireNonNull(buffer, "buffer");
    ReaderSlots.Slot slot = reads.slots.take();
    try {
      return lookUp(slot, key, Lookup.Wanted.VALUE, null) ? slot.lookup.copyValueTo(buffer) : -1;
    } finally {
      slot.giveBack();
    }
  }

  @Override
  public final List<byte @Nullable []> getAll(List<byte[]> keys) {
    List<byte[]> wanted = new ArrayList<>(requireNonNull(keys, "keys"));
    wanted.forEach(Limits::checkKey);
    List<byte @Nullable []> values = new ArrayList<>(wanted.size());
    ReaderSlots.Slot slot = reads.slots.take();
    try {
      ReadView view = views.viewOf(slot.pin(), keyspace);
      long now = clock.getAsLong();
      LongSupplier oneMoment = () -> now;
      for (int i = 0; i < wanted.size(); i++) {
        if (i % RowCache.Prefetch.MAX_KEYS == 0) {
          prefetch(
              view.version(),
              slot.lookup,
              wanted.subList(i, Math.min(i + RowCache.Prefetch.MAX_KEYS, wanted.size())));
        }
        boolean present =
            lookUp(slot.lookup, view, wanted.get(i), Lookup.Wanted.VALUE, oneMoment, null);
        values.add(present ? slot.lookup.takeValue() : null);
      }
      return values;
    } finally {
      slot.giveBack();
    }
  }

  /** Starts the cache misses that looking the keys up in the oldest run will take, side by side. */
  private void prefetch(Version version, Lookup lookup, List<byte[]> keys) {
    RowCache.Prefetch group = new RowCache.Prefetch();
    for (int i = 0; i < keys.size() && version.runCount() > 0; i++) {
      byte[] stored = StoredKey.of(keyspace.id, keys.get(i));
      TableFile table = version.run(version.runCount() - 1).tableFor(stored, stored.length);
      if (table != null) {
        table.prefetch(StoredKeyHash.of(keyspace.id, keys.get(i)), group);
      }
    }
    group.run(lookup);
  }

  private boolean lookUp(
      ReaderSlots.Slot slot, byte[] key, Lookup.Wanted wanted, @Nullable List<Step> steps) {
    return lookUp(slot.lookup, views.viewOf(slot.pin(), keyspace), key, wanted, clock, steps);
  }

  private boolean lookUp(
      Lookup lookup,
      ReadView view,
      byte[] key,
      Lookup.Wanted wanted,
      LongSupplier time,
      @Nullable List<Step> steps) {
    Limits.checkKey(key);
    boolean present = lookup.find(view, keyspace.id, key, wanted, time, useFilters, steps);
    views.noteLookup(lookup, present);
    return present;
  }

  /** The value and its deadline from one lookup, so that the key cannot expire between the two. */
  public final Found find(byte[] key) {
    return find(key, null);
  }

  private Found find(byte[] key, @Nullable List<Step> steps) {
    ReaderSlots.Slot slot = reads.slots.take();
    try {
      return lookUp(slot, key, Lookup.Wanted.VALUE, steps)
          ? new Found(slot.lookup.takeValue(), slot.lookup.deadline())
          : new Found(null, Deadlines.NEVER);
    } finally {
      slot.giveBack();
    }
  }

  @Override
  public final boolean contains(byte[] key) {
    ReaderSlots.Slot slot = reads.slots.take();
    try {
      return lookUp(slot, key, Lookup.Wanted.PRESENCE, null);
    } finally {
      slot.giveBack();
    }
  }

  @Override
  public final Optional<Instant> expiresAt(byte[] key) {
    ReaderSlots.Slot slot = reads.slots.take();
    try {
      return lookUp(slot, key, Lookup.Wanted.PRESENCE, null)
          ? Deadlines.toInstant(slot.lookup.deadline())
          : Optional.empty();
    } finally {
      slot.giveBack();
    }
  }

  @Override
  public final Explanation explain(byte[] key) {
    List<Step> steps = new ArrayList<>();
    byte[] value = find(key, steps).value();
    return new Explanation(key.clone(), value, List.copyOf(steps));
  }

  @Override
  public final ScanExplanation explain(KeyRange range) {
    try (DbCursor cursor = new DbCursor(this, spanOf(range), false)) {
      return cursor.explain(range);
    }
  }

  @Override
  public final Scan scan(KeyRange range) {
    return new DbScan(new DbCursor(this, spanOf(range), true), Direction.FORWARD);
  }

  @Override
  public final Scan scanReverse(KeyRange range) {
    return new DbScan(new DbCursor(this, spanOf(range), true), Direction.BACKWARD);
  }

  @Override
  public final Cursor cursor(KeyRange range) {
    return new DbCursor(this, spanOf(range), false);
  }

  final KeySpan spanOf(KeyRange range) {
    return KeySpan.of(keyspace.id, requireNonNull(range, "range").start(), range.end());
  }

  @Override
  public final StoreReader withoutFilters() {
    return new DbReader(reads, keyspace, views, false);
  }
}
