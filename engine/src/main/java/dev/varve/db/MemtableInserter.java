package dev.varve.db;

import dev.varve.base.ByteWriter;
import dev.varve.base.Bytes;
import dev.varve.base.Deadlines;
import dev.varve.base.MergeOperand;
import dev.varve.base.Printable;
import dev.varve.base.RangeTombstone;
import dev.varve.base.StoredEntry;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.error.VarveException;
import dev.varve.memtable.Memtable;
import dev.varve.sstable.BlobFormat;
import dev.varve.sstable.StoredKeyHash;
import dev.varve.version.Lookup;
import dev.varve.version.ReadView;
import dev.varve.wal.BatchReader;
import dev.varve.wal.BatchSummary;
import java.util.function.Consumer;

/** Puts an encoded batch into a memtable, for a live write, for recovery and for salvage alike. */
public final class MemtableInserter {
  /** An entry's header and index in a memtable, and its hash while that is flushed. */
  private static final int BYTES_PER_WRITE = 72;

  private static final long USABLE_HEAP = Runtime.getRuntime().maxMemory() / 4 * 3;

  private MemtableInserter() {}

  /**
   * Numbers the writes on from {@code sequence}, and returns the last number. The caller publishes
   * it.
   *
   * @param needsSummary told the stored key of an operand that should now be {@linkplain #summarize
   *     summarized}
   */
  public static long insert(
      byte[] batch, long sequence, Memtable memtable, Consumer<byte[]> needsSummary) {
    for (BatchReader write = new BatchReader(batch); write.next(); ) {
      sequence++;
      if (write.type() == ValueType.DELETE_RANGE) {
        memtable.add(new RangeTombstone(write.copyKey(), write.copyValue(), sequence));
      } else if (write.type() == ValueType.LOGGED_BLOB) {
        byte[] value =
            BlobFormat.decode(
                batch, write.valueFrom() + Deadlines.BYTES, write.valueLength() - Deadlines.BYTES);
        insert(
            StoredEntry.put(
                write.copyKey(), sequence, value, Bytes.getLong(batch, write.valueFrom())),
            memtable);
      } else {
        long hash = StoredKeyHash.of(batch, write.keyFrom(), write.keyLength());
        memtable.stage(
            Trailer.of(sequence, write.type()),
            hash,
            batch,
            write.keyFrom(),
            write.keyLength(),
            write.valueFrom(),
            write.valueLength());
        if (write.type().isOperand()) {
          memtable.addStaged();
          if (memtable.operandsInARow() == MergeOperand.MAX_IN_A_ROW
              || write.valueLength() >= MergeOperand.LARGE_BYTES) {
            needsSummary.accept(write.copyKey());
          }
        }
      }
    }
    memtable.addStaged();
    return sequence;
  }

  /**
   * Puts a {@link ValueSummary} on top of a key's newest operand, so that no read has to go further
   * back than its value does. Only the first time in a memtable can this read a table. The summary
   * is not logged: it adds nothing that the operands do not say.
   */
  static void summarize(ReadView view, Memtable memtable, byte[] key) {
    Lookup lookup = new Lookup();
    try {
      lookup.contains(view, key, () -> -1);
    } catch (VarveException e) {
      return; // Damage is for reads and verify to report. The operands are right without it.
    }
    StoredEntry summary = lookup.summary();
    if (summary != null) {
      insert(summary, memtable);
    }
  }

  static void insert(StoredEntry version, Memtable memtable) {
    byte[] key = version.key();
    ByteWriter entry = new ByteWriter(key.length + version.value().length);
    entry.put(key);
    entry.put(version.value());
    memtable.add(
        Trailer.of(version.sequence(), version.type()),
        StoredKeyHash.of(key, 0, key.length),
        entry.array(),
        0,
        key.length,
        key.length,
        version.value().length);
  }

  /**
   * Refuses a batch that, once in the log, would make every recovery or merge run out of memory.
   */
  static void checkFitsHeap(long batchBytes, BatchSummary summary) {
    long needed =
        2 * batchBytes + BYTES_PER_WRITE * (summary.writes() + 4L * summary.rangeDeletions());
    // Values of this size may also be in the caller's hands, the frozen memtable, a merge and a
    // read.
    needed += 4L * summary.largestValue();
    if (needed > USABLE_HEAP) {
      throw new IllegalArgumentException(
          "a write of %s needs a heap limit (-Xmx) of at least %s; raise that, or write less at once"
              .formatted(Printable.size(batchBytes), Printable.size(needed / 3 * 4)));
    }
  }
}
