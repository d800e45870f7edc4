package dev.varve.read;

import static java.util.Objects.requireNonNull;

import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.api.Snapshot;
import dev.varve.api.Step;
import dev.varve.api.StoreReader;
import dev.varve.base.Direction;
import dev.varve.base.Limits;
import dev.varve.base.StoredKey;
import dev.varve.task.Health;
import dev.varve.tree.Timeline;
import dev.varve.tree.View;
import dev.varve.tree.Views;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Owns what reads share: their slots and the open scans. */
public final class ReadPath {
  private final Views views;
  private final Timeline timeline;
  private final Health health;
  private final ReaderSlots slots = new ReaderSlots();
  private final OpenScans scans;

  public ReadPath(Views views, Timeline timeline, Health health) {
    this.views = views;
    this.timeline = timeline;
    this.health = health;
    this.scans = new OpenScans();
  }

  /** Reads the latest state. */
  public StoreReader reader() {
    return new Reads(this, StoredKey.DEFAULT_KEYSPACE, timeline::visible, true);
  }

  public Snapshot snapshot() {
    health.checkOpen();
    return new SnapshotReads(this, new SnapshotHold(timeline));
  }

  /**
   * The view is pinned first and the sequence number read second. The other way round, a compaction
   * in between could drop the version that the number stands for.
   */
  byte @Nullable [] get(
      int keyspace,
      byte[] key,
      LongSupplier sequence,
      boolean useFilters,
      @Nullable List<Step> trace) {
    Limits.check("key", requireNonNull(key, "key").length, Limits.KEY_BYTES);
    ReaderSlot slot = slots.take();
    try {
      View view = slot.pin(views);
      return slot.lookup.get(view, sequence.getAsLong(), keyspace, key, useFilters, trace);
    } finally {
      slot.giveBack(views);
    }
  }

  Scan scan(int keyspace, KeyRange range, Direction direction, LongSupplier sequence) {
    byte[] start = StoredKey.of(keyspace, requireNonNull(range, "range").start());
    byte[] userEnd = range.end();
    byte[] end = userEnd == null ? StoredKey.endOf(keyspace) : StoredKey.of(keyspace, userEnd);
    View view = views.acquire();
    LiveEntries entries;
    try {
      entries = new LiveEntries(view, sequence.getAsLong(), start, end, direction, scans);
    } catch (RuntimeException | Error e) {
      view.release();
      throw e;
    }
    return scans.add(new GuardedScan(view, entries, scans));
  }

  /** Lets idle slots go of a view that has been replaced. */
  public void dropStaleViews() {
    slots.all().forEach(slot -> slot.dropViewIfStale(views));
  }

  public ReadCounts counts() {
    ReadCounts total = new ReadCounts();
    slots.all().forEach(slot -> slot.lookup.addCountsTo(total));
    return total;
  }

  public OpenScans scans() {
    return scans;
  }
}
