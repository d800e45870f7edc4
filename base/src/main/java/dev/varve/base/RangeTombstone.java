package dev.varve.base;

import dev.varve.util.Bytes;

/**
 * Deletes every version older than {@code sequence} of the stored keys from {@code start} up to
 * {@code end}. The sequence number 0 deletes nothing, and marks a gap between tombstones.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record RangeTombstone(byte[] start, byte[] end, long sequence) {
  public static final RangeTombstone ENDLESS_GAP = gap(Bytes.empty(), StoredKey.afterAll());

  public static RangeTombstone gap(byte[] start, byte[] end) {
    return new RangeTombstone(start, end, 0);
  }

  public boolean isGap() {
    return sequence == 0;
  }

  public boolean contains(byte[] key, int length) {
    return Keys.compare(key, 0, length, end, 0, end.length) < 0
        && Keys.compare(key, 0, length, start, 0, start.length) >= 0;
  }

  /** The part of this tombstone that lies between the two keys. */
  public RangeTombstone truncate(byte[] newStart, byte[] newEnd) {
    return new RangeTombstone(Keys.max(start, newStart), Keys.min(end, newEnd), sequence);
  }
}
