package dev.varve.write;

import dev.varve.base.Tag;
import dev.varve.batch.BatchReader;
import dev.varve.memtable.Memtable;
import dev.varve.sstable.StoredKeyHash;

/** Puts an encoded batch into a memtable, for a live write and for recovery alike. */
public final class Batches {
  private Batches() {}

  /** Numbers the writes on from {@code sequence}, and returns the last number. */
  public static long apply(byte[] batch, long sequence, Memtable memtable) {
    for (BatchReader write = new BatchReader(batch); write.next(); ) {
      memtable.add(
          Tag.of(++sequence, write.kind()),
          StoredKeyHash.of(batch, write.keyFrom(), write.keyLength()),
          batch,
          write.keyFrom(),
          write.keyLength(),
          write.valueFrom(),
          write.valueLength());
    }
    return sequence;
  }
}
