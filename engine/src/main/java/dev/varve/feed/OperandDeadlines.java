package dev.varve.feed;

import dev.varve.base.Deadlines;
import dev.varve.base.MergeOperand;
import dev.varve.base.Trailer;
import dev.varve.error.CorruptionException;
import dev.varve.memtable.Memtable;
import dev.varve.read.Lookup;
import dev.varve.version.ReadView;
import dev.varve.version.VersionSet;
import dev.varve.wal.Batch;
import dev.varve.wal.BatchReader;
import dev.varve.write.MemtableInserter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gives the copy of each add and append the deadline that its key really has. For one group of
 * commits.
 *
 * <p>Say a counter expires at 10:00, and an add is made to it at 9:59. A standby that gets the add
 * at 10:05 may have purged the counter, and the add would start a new one that never expires. With
 * the counter's deadline, it expires as it should.
 */
final class OperandDeadlines {
  /** This sizes only the chunks and the filter of the memtable. */
  private static final int MEMTABLE_BYTES = 4096;

  private final VersionSet versions;

  /**
   * The group is not in the store yet, so it is looked up as a transaction's own writes are. That
   * memtable is made only if an operand comes; until then the batches wait here.
   */
  private final List<Batch> pending = new ArrayList<>();

  private @Nullable Memtable group;

  OperandDeadlines(VersionSet versions) {
    this.versions = versions;
  }

  /** The encoded writes of the group's next batch, with each operand's lifetime replaced. */
  byte[] resolve(Batch batch) {
    pending.add(batch);
    byte[] copy = batch.bytes();
    Map<ByteBuffer, Long> deadlines = null;
    for (BatchReader write = new BatchReader(batch.bytes()); write.next(); ) {
      if (write.type().isOperand()) {
        if (deadlines == null) {
          deadlines = new HashMap<>();
          copy = copy.clone();
        }
        byte[] key = write.copyKey();
        Long deadline = deadlines.computeIfAbsent(ByteBuffer.wrap(key), same -> deadlineOf(key));
        if (deadline != null) {
          long time = MergeOperand.timeOf(copy, write.valueFrom());
          MergeOperand.setLifetime(
              copy,
              write.valueFrom(),
              deadline == Deadlines.NEVER ? 0 : Math.max(1, deadline - time));
        }
      }
    }
    return copy;
  }

  /** The key's deadline after the batches so far. Null if it has no value then. */
  private @Nullable Long deadlineOf(byte[] storedKey) {
    Memtable own = group != null ? group : new Memtable(MEMTABLE_BYTES);
    group = own;
    for (Batch batch : pending) {
      own.publish(
          MemtableInserter.PLAIN.insert(
              batch.bytes(), Math.max(Trailer.FIRST_UNCOMMITTED, own.lastSequence()), own));
    }
    pending.clear();
    try (VersionSet.Pin pin = versions.pin()) {
      ReadView view =
          ReadView.latest(pin.state(), versions.lastSequence())
              .with(new ReadView.Uncommitted(own, own.lastSequence(), own.rangeTombstones()));
      Lookup lookup = new Lookup();
      // At the time -1 nothing has expired.
      return lookup.contains(view, storedKey, () -> -1) ? lookup.deadline() : null;
    } catch (CorruptionException e) {
      return null; // Damage is for reads and verify to report, and must not fail the whole group.
    }
  }
}
