package dev.varve.write;

import dev.varve.base.Printable;
import dev.varve.base.RangeDeletions;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.batch.BatchReader;
import dev.varve.memtable.Memtable;
import dev.varve.sstable.StoredKeyHash;
import java.util.Arrays;

/** Puts an encoded batch into a memtable, for a live write and for recovery alike. */
public final class Batches {
  /** An entry's header and index in a memtable, and its hash while that is flushed. */
  private static final int BYTES_PER_WRITE = 72;

  private static final long USABLE_HEAP = Runtime.getRuntime().maxMemory() / 4 * 3;

  private Batches() {}

  /** Refuses a batch that, once in the log, would make every recovery run out of memory. */
  static void checkFitsHeap(byte[] batch) {
    if ((long) BYTES_PER_WRITE * batch.length < USABLE_HEAP) {
      return;
    }
    long needed = 2L * batch.length;
    long largestValue = 0;
    for (BatchReader write = new BatchReader(batch); write.next(); needed += BYTES_PER_WRITE) {
      needed += write.kind() == ValueType.DELETE_RANGE ? 4 * BYTES_PER_WRITE : 0;
      largestValue = Math.max(largestValue, write.valueLength());
    }
    // A merge holds a value both plain and compressed, as it reads it and as it writes it.
    needed += 4 * largestValue;
    if (needed > USABLE_HEAP) {
      throw new IllegalArgumentException(
          "a write of %s needs a heap limit (-Xmx) of at least %s; raise that, or write less at once"
              .formatted(Printable.size(batch.length), Printable.size(needed / 3 * 4)));
    }
  }

  /** Numbers the writes on from {@code sequence}, and returns the last number. */
  public static long apply(byte[] batch, long sequence, Memtable memtable) {
    for (BatchReader write = new BatchReader(batch); write.next(); ) {
      sequence++;
      if (write.kind() == ValueType.DELETE_RANGE) {
        memtable.deleteRange(
            new RangeDeletions.Range(
                Arrays.copyOfRange(batch, write.keyFrom(), write.keyFrom() + write.keyLength()),
                Arrays.copyOfRange(
                    batch, write.valueFrom(), write.valueFrom() + write.valueLength()),
                sequence));
      } else {
        long hash = StoredKeyHash.of(batch, write.keyFrom(), write.keyLength());
        memtable.add(
            Trailer.of(sequence, write.kind()),
            hash,
            batch,
            write.keyFrom(),
            write.keyLength(),
            write.valueFrom(),
            write.valueLength());
      }
    }
    memtable.endBatch();
    return sequence;
  }
}
