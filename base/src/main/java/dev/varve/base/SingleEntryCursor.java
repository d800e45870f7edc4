package dev.varve.base;

/** A cursor over one entry that the caller sets, for code that takes its entries from a cursor. */
public final class SingleEntryCursor extends InternalCursor {
  public SingleEntryCursor() {}

  /** Copies the key, and borrows the value. */
  public SingleEntryCursor set(
      long newTrailer,
      byte[] keyBytes,
      int keyFrom,
      int newKeyLength,
      byte[] valueBytes,
      int from,
      int length) {
    setKey(0, keyBytes, keyFrom, newKeyLength);
    trailer = newTrailer;
    value = valueBytes;
    valueFrom = from;
    valueLength = length;
    return this;
  }

  @Override
  public boolean seek(byte[] bound) {
    return compareKey(bound, bound.length) >= 0;
  }

  @Override
  public boolean next() {
    return false;
  }
}
