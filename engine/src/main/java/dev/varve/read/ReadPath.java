package dev.varve.read;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Estimate;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.api.Snapshot;
import dev.varve.base.Direction;
import dev.varve.base.Limits;
import dev.varve.base.RangeDeletions;
import dev.varve.batch.KeyspaceId;
import dev.varve.task.Health;
import dev.varve.tree.Moment;
import dev.varve.tree.Timeline;
import dev.varve.tree.View;
import dev.varve.tree.Views;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Owns what reads share: their slots and the open scans.
 *
 * <p>Every read pins its view first and learns its moment second. The other way round, a compaction
 * in between could drop the version that the sequence number stands for. Only then does it ask
 * whether its keyspace is dropped: that is marked before the keys are deleted.
 */
public final class ReadPath {
  private final Views views;
  private final Timeline timeline;
  private final Health health;
  private final LongSupplier clock;
  private final ReaderSlots slots = new ReaderSlots();
  private final OpenScans scans = new OpenScans();

  public ReadPath(Views views, Timeline timeline, Health health, LongSupplier clock) {
    this.views = views;
    this.timeline = timeline;
    this.health = health;
    this.clock = clock;
  }

  public Snapshot snapshot(Consumer<KeyspaceId> ownershipCheck) {
    health.checkOpen();
    return new SnapshotReads(this, new SnapshotHold(timeline, views), ownershipCheck);
  }

  byte @Nullable [] get(
      KeyspaceId keyspace,
      byte[] key,
      @Nullable SnapshotHold snapshot,
      boolean useFilters,
      @Nullable Trace trace) {
    Limits.check("key", requireNonNull(key, "key").length, Limits.KEY_BYTES);
    ReaderSlot slot = slots.take();
    try {
      View view = slot.pin(views);
      if (snapshot != null) {
        Moment then = snapshot.moment();
        slot.lookup.prepare(keyspace.number(), key, then.sequence(), then.deletions());
      } else {
        // What Moment.latest does, without its allocation.
        long visible = timeline.visible();
        RangeDeletions deletions = view.deletions();
        keyspace.checkNotDropped();
        slot.lookup.prepare(keyspace.number(), key, Math.max(visible, deletions.asOf()), deletions);
      }
      return slot.lookup.run(view, useFilters, clock, trace);
    } finally {
      slot.giveBack(views);
    }
  }

  public Current current(KeyspaceId keyspace, byte[] key) {
    Trace trace = new Trace(null);
    return new Current(get(keyspace, key, null, true, trace), trace.deadline);
  }

  Scan scan(
      KeyspaceId keyspace, KeyRange range, Direction direction, @Nullable SnapshotHold snapshot) {
    Bounds bounds = Bounds.of(keyspace, range);
    View view = views.acquire();
    LiveEntries entries;
    try {
      entries =
          new LiveEntries(
              view, momentOf(view, keyspace, snapshot), clock, bounds, direction, scans);
    } catch (RuntimeException | Error e) {
      view.release();
      throw e;
    }
    return scans.add(new GuardedScan(view, entries, scans));
  }

  public Estimate estimate(KeyspaceId keyspace, KeyRange range) {
    View view = views.acquire();
    try {
      return Estimator.of(view, momentOf(view, keyspace, null), Bounds.of(keyspace, range));
    } finally {
      view.release();
    }
  }

  private Moment momentOf(View view, KeyspaceId keyspace, @Nullable SnapshotHold snapshot) {
    if (snapshot != null) {
      return snapshot.moment();
    }
    Moment now = Moment.latest(timeline, view);
    keyspace.checkNotDropped();
    return now;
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
