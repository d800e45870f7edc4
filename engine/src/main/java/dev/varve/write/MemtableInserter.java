package dev.varve.write;

import dev.varve.base.ByteWriter;
import dev.varve.base.Deadlines;
import dev.varve.base.MergeOperand;
import dev.varve.base.RangeTombstone;
import dev.varve.base.StoredEntry;
import dev.varve.base.Trailer;
import dev.varve.base.ValueSummary;
import dev.varve.base.ValueType;
import dev.varve.error.VarveException;
import dev.varve.memtable.Memtable;
import dev.varve.read.Lookup;
import dev.varve.sstable.blob.BlobFormat;
import dev.varve.sstable.filter.StoredKeyHash;
import dev.varve.util.Bytes;
import dev.varve.version.ReadState;
import dev.varve.version.ReadView;
import dev.varve.version.VersionSet;
import dev.varve.wal.BatchReader;
import java.util.function.Consumer;

/** Puts encoded batches into a memtable, for a live write, for recovery and for salvage alike. */
public final class MemtableInserter {
  /** For a memtable that has no store under it. It makes no summaries. */
  public static final MemtableInserter PLAIN = new MemtableInserter(key -> {});

  /** Told the stored key of an operand that should now be {@linkplain #summarize summarized}. */
  private final Consumer<byte[]> summarizer;

  private MemtableInserter(Consumer<byte[]> summarizer) {
    this.summarizer = summarizer;
  }

  /** For the active memtable of an open store. */
  public static MemtableInserter ofStore(VersionSet versions) {
    return new MemtableInserter(
        key -> {
          try (VersionSet.Pin pin = versions.pin()) {
            summarize(pin.state(), key);
          }
        });
  }

  /** For the active memtable of this state, while the store is being opened. */
  public static MemtableInserter ofRecovery(ReadState state) {
    return new MemtableInserter(key -> summarize(state, key));
  }

  /**
   * Inserts a batch, whose first write gets the number {@code sequence + 1}. Returns the last
   * number, which the caller must publish before readers see the writes.
   */
  public long insert(byte[] batch, long sequence, Memtable memtable) {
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
        memtable.stage(
            Trailer.of(sequence, write.type()),
            StoredKeyHash.of(batch, write.keyFrom(), write.keyLength()),
            batch,
            write.keyFrom(),
            write.keyLength(),
            write.valueFrom(),
            write.valueLength());
        if (write.type().isOperand()) {
          memtable.addStaged();
          if (memtable.operandsInARow() == MergeOperand.MAX_IN_A_ROW
              || write.valueLength() >= MergeOperand.LARGE_BYTES) {
            summarizer.accept(write.copyKey());
          }
        }
      }
    }
    memtable.addStaged();
    return sequence;
  }

  /**
   * Puts a {@link ValueSummary} on top of a key's newest operand, so that no read has to go further
   * back than its value does. Only a key's first summary in a memtable can need a table read, since
   * later ones build on it. The summary is not logged: recovery makes it again.
   */
  private static void summarize(ReadState state, byte[] key) {
    StoredEntry summary;
    try {
      summary = new Lookup().summarize(ReadView.ofWriter(state), key);
    } catch (VarveException e) {
      return; // Damage is for reads and verify to report. The operands are right without it.
    }
    if (summary != null) {
      insert(summary, state.active());
    }
  }

  /** Inserts one version that already has its sequence number. */
  public static void insert(StoredEntry version, Memtable memtable) {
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
}
