package dev.varve.read;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Cursor;
import dev.varve.api.Estimate;
import dev.varve.api.Explanation;
import dev.varve.api.KeyRange;
import dev.varve.api.Keyspace;
import dev.varve.api.Scan;
import dev.varve.api.ScanExplanation;
import dev.varve.api.Step;
import dev.varve.api.StoreReader;
import dev.varve.base.Deadlines;
import dev.varve.base.Direction;
import dev.varve.base.KeySpan;
import dev.varve.base.Limits;
import dev.varve.base.Trailer;
import dev.varve.sstable.Prefetcher;
import dev.varve.util.Bytes;
import dev.varve.version.ReadState;
import dev.varve.version.ReadView;
import dev.varve.version.SortedRun;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import dev.varve.version.VersionSet;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Where every read starts. A reader belongs to one keyspace, and sees either the latest state of
 * the store or a snapshot, as its {@link ReadViewSource} decides.
 *
 * <p>A read pins a {@link ReadState}, which is the memtables and tables of one moment (RocksDB's
 * SuperVersion). It adds a sequence number to make a {@link ReadView}, and hands that to a {@link
 * Lookup} or a {@link DbCursor}. A get borrows its pin and its lookup from {@link ReaderSlots}. To
 * follow a get, go on to {@link Lookup#find}.
 */
public class KeyspaceReader implements StoreReader {
  /**
   * The result of one lookup.
   *
   * @param value null if the key is absent, and empty if the value was not wanted
   * @param sequence that of the key's newest version
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Found(byte @Nullable [] value, long deadline, long sequence) {
    static final Found ABSENT = new Found(null, Deadlines.NEVER, 0);
  }

  public final OpenReads reads;
  public final KeyspaceData keyspace;
  protected final LongSupplier clock;
  final ReadViewSource views;
  final ReadViewSource.@Nullable Observer observer;
  final boolean useFilters;

  public KeyspaceReader(
      OpenReads reads, KeyspaceData keyspace, ReadViewSource views, boolean useFilters) {
    this.reads = reads;
    this.keyspace = keyspace;
    this.views = views;
    this.observer = views.observer();
    this.clock = views.clock(reads.clock);
    this.useFilters = useFilters;
  }

  @Override
  public final byte @Nullable [] get(byte[] key) {
    try (ReaderSlots.Slot slot = reads.slots.take()) {
      return lookUp(slot.lookup, viewOf(slot), key, Lookup.Wanted.VALUE, clock, null)
          ? slot.lookup.takeValue()
          : null;
    }
  }

  /** The same lookup as {@link #get(byte[])}, with a list to write its steps in. */
  @Override
  public final Explanation explain(byte[] key) {
    List<Step> steps = new ArrayList<>();
    try (ReaderSlots.Slot slot = reads.slots.take()) {
      boolean present = lookUp(slot.lookup, viewOf(slot), key, Lookup.Wanted.VALUE, clock, steps);
      return new Explanation(
          key.clone(), present ? slot.lookup.takeValue() : null, List.copyOf(steps));
    }
  }

  private ReadView viewOf(ReaderSlots.Slot slot) {
    return views.viewOf(slot.pin(), keyspace);
  }

  /**
   * Returns whether the key is present, and leaves its value in the lookup. A transaction's
   * observer adds the key to its read set.
   */
  private boolean lookUp(
      Lookup lookup,
      ReadView view,
      byte[] key,
      Lookup.Wanted wanted,
      LongSupplier time,
      @Nullable List<Step> steps) {
    Limits.checkKey(key);
    boolean present = lookup.find(view, keyspace.id, key, wanted, time, useFilters, steps);
    if (observer != null) {
      observer.noteLookup(lookup, present);
    }
    return present;
  }

  @Override
  public final int get(byte[] key, byte[] buffer) {
    requireNonNull(buffer, "buffer");
    try (ReaderSlots.Slot slot = reads.slots.take()) {
      return lookUp(slot.lookup, viewOf(slot), key, Lookup.Wanted.VALUE, clock, null)
          ? slot.lookup.copyValueTo(buffer)
          : -1;
    }
  }

  /** The value and its deadline from one lookup, so that the key cannot expire between the two. */
  public final Found find(byte[] key, Lookup.Wanted wanted, LongSupplier time) {
    try (ReaderSlots.Slot slot = reads.slots.take()) {
      Lookup lookup = slot.lookup;
      return lookUp(lookup, viewOf(slot), key, wanted, time, null)
          ? new Found(
              wanted == Lookup.Wanted.VALUE ? lookup.takeValue() : Bytes.empty(),
              lookup.deadline(),
              Trailer.sequence(lookup.newestTrailer()))
          : Found.ABSENT;
    }
  }

  @Override
  public final boolean contains(byte[] key) {
    return find(key, Lookup.Wanted.PRESENCE, clock).value() != null;
  }

  @Override
  public final Optional<Instant> expiresAt(byte[] key) {
    return Deadlines.toInstant(find(key, Lookup.Wanted.PRESENCE, clock).deadline());
  }

  @Override
  public final List<byte @Nullable []> getAll(List<byte[]> keys) {
    List<byte[]> wanted = new ArrayList<>(requireNonNull(keys, "keys"));
    wanted.forEach(Limits::checkKey);
    List<byte @Nullable []> values = new ArrayList<>(wanted.size());
    try (ReaderSlots.Slot slot = reads.slots.take()) {
      ReadView view = viewOf(slot);
      long now = clock.getAsLong();
      LongSupplier oneMoment = () -> now;
      for (int from = 0; from < wanted.size(); from += Prefetcher.MAX_KEYS) {
        List<byte[]> group =
            wanted.subList(from, Math.min(from + Prefetcher.MAX_KEYS, wanted.size()));
        prefetch(view.version(), group, slot.lookup);
        for (byte[] key : group) {
          boolean present = lookUp(slot.lookup, view, key, Lookup.Wanted.VALUE, oneMoment, null);
          values.add(present ? slot.lookup.takeValue() : null);
        }
      }
      return values;
    }
  }

  /** Makes the cache misses of these keys' lookups overlap. */
  private void prefetch(Version version, List<byte[]> keys, Lookup lookup) {
    Prefetcher prefetcher = new Prefetcher(keyspace.id, keys);
    for (SortedRun run : version.runs()) {
      prefetcher.touchFilters(
          key -> {
            TableFile file = run.tableFor(key, key.length);
            return file == null ? null : file.readerIfOpen();
          });
    }
    lookup.touched = prefetcher.finish();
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

  public final Estimate estimate(KeyRange range) {
    try (VersionSet.Pin pin = reads.versions.pin()) {
      return Estimator.estimate(
          views.viewOf(pin.state(), keyspace), keyspace.id, spanOf(range), clock);
    }
  }

  @Override
  public final StoreReader withoutFilters() {
    return new KeyspaceReader(reads, keyspace, views, false);
  }

  protected final KeySpan spanOf(KeyRange range) {
    return KeySpan.of(keyspace.id, requireNonNull(range, "range").start(), range.end());
  }

  /**
   * The reader behind a user's keyspace. Throws if that belongs to another store, since its id
   * would name a different keyspace here.
   */
  public final KeyspaceReader sibling(Keyspace other) {
    if (!(requireNonNull(other, "keyspace") instanceof KeyspaceReader reader)) {
      throw new IllegalArgumentException("a keyspace must come from Varve.keyspace");
    } else if (!reader.reads.equals(reads)) {
      throw new IllegalArgumentException(
          "the keyspace "
              + other.name()
              + " belongs to another store, or to an earlier opening of this one");
    }
    return reader;
  }
}
