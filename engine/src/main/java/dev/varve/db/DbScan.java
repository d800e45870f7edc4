package dev.varve.db;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Entry;
import dev.varve.api.Scan;
import dev.varve.base.Direction;
import dev.varve.base.KeySpan;
import dev.varve.version.ReadState;
import dev.varve.version.Version;
import dev.varve.version.VersionSet;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/**
 * A user's scan: a {@link DbIterator}, and the hold that keeps its tables open until it is closed
 * or at its end.
 */
final class DbScan implements Scan {
  private final OpenReads reads;
  private final OpenReads.Hold hold;

  /** Null once released, so that a finished scan keeps no memtable alive. */
  private @Nullable DbIterator entries;

  private boolean iterated;

  DbScan(DbReader reader, KeySpan span, Direction direction) {
    this.reads = reader.reads;
    VersionSet versions = reads.versions;
    ReadState state = versions.acquire();
    Version version = state.version();
    try {
      this.entries =
          new DbIterator(
              reader.viewOf(state), span, direction, reads.clock.getAsLong(), reads.deadStretches);
      this.hold = reads.holdForScan(this, () -> versions.release(version));
    } catch (RuntimeException | Error e) {
      versions.release(version);
      throw e;
    }
  }

  @Override
  public Iterator<Entry> iterator() {
    hold.checkOpen();
    if (iterated) {
      throw new IllegalStateException("a scan can be walked only once");
    }
    iterated = true;
    return new Iterator<>() {
      private @Nullable Entry pending;
      private boolean ended;

      @Override
      public boolean hasNext() {
        if (pending == null && !ended) {
          pending = step();
          ended = pending == null;
        }
        return !ended;
      }

      @Override
      public Entry next() {
        if (!hasNext()) {
          throw new NoSuchElementException("the scan is at its end");
        }
        Entry entry = requireNonNull(pending);
        pending = null;
        return entry;
      }
    };
  }

  private @Nullable Entry step() {
    hold.beginStep();
    Entry entry = null;
    try {
      entry = requireNonNull(entries).next();
      return entry;
    } catch (RuntimeException | Error e) {
      hold.close("the scan has failed"); // Without allocating, in case the heap is full.
      hold.close("the scan has failed: " + e.getMessage());
      throw e;
    } finally {
      if (hold.endStep(entry == null)) {
        finish();
      }
    }
  }

  @Override
  public void close() {
    if (hold.close("the scan is closed")) {
      finish();
    }
  }

  private void finish() {
    DbIterator finished = requireNonNull(entries);
    entries = null;
    reads.scanBlocksRead.add(finished.blocksRead());
    reads.deadEntriesSkipped.add(finished.deadEntries());
  }
}
