package dev.varve.kafka;

import java.util.Arrays;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The writes since the last commit of a transactional store. Any thread may read. Writing, and
 * opening a cursor, take turns under the store's lock.
 */
final class Overlay {
  static final int MAX_KEY_BYTES = 64 << 10;
  private static final int MAX_VALUE_BYTES = 64 << 20;

  /** The objects of an entry. Kafka commits early by this count, so it should be the heap's. */
  private static final int BYTES_PER_ENTRY = 112;

  /**
   * A key's newest write. A cursor shows the moment of its opening, so while any is open the older
   * writes stay too.
   *
   * @param value null for a deletion
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Write(long sequence, byte @Nullable [] value, @Nullable Write older) {
    /** The newest that is no later than this, if any. */
    @Nullable Write asOf(long moment) {
      Write write = this;
      while (write != null && write.sequence > moment) {
        write = write.older;
      }
      return write;
    }
  }

  final ConcurrentNavigableMap<byte[], Write> writes =
      new ConcurrentSkipListMap<>(Arrays::compareUnsigned);
  private final AtomicLong bytes = new AtomicLong();
  private final AtomicInteger cursors = new AtomicInteger();
  private long lastSequence;

  /**
   * A null value deletes. A write that the store would refuse is refused now, and not at the
   * commit.
   */
  void put(byte[] key, byte @Nullable [] value) {
    if (key.length > MAX_KEY_BYTES || lengthOf(value) > MAX_VALUE_BYTES) {
      throw new IllegalArgumentException("a key may have 64 KiB and a value 64 MiB");
    }
    Write kept = cursors.get() > 0 ? writes.get(key) : null;
    Write old =
        writes.put(
            key.clone(), new Write(++lastSequence, value == null ? null : value.clone(), kept));
    bytes.addAndGet(
        lengthOf(value)
            + (old == null || kept != null ? key.length + BYTES_PER_ENTRY : -lengthOf(old.value)));
  }

  private static int lengthOf(byte @Nullable [] value) {
    return value == null ? 0 : value.length;
  }

  /** Returns the moment that the cursor shows. */
  long openCursor() {
    cursors.incrementAndGet();
    return lastSequence;
  }

  void closeCursor() {
    cursors.decrementAndGet();
  }

  void forEach(OpenStateStore.Writer writer) {
    writes.forEach((key, write) -> writer.accept(key, write.value));
  }

  long bytes() {
    return bytes.get();
  }
}
