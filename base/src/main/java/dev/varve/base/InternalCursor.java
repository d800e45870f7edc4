package dev.varve.base;

import dev.varve.util.Bytes;
import java.util.Arrays;

/**
 * Walks sorted entries in one {@link Direction}. For one thread at a time.
 *
 * <ul>
 *   <li>The versions of a key are adjacent. Forward they come newest first; backward, in any order.
 *   <li>The current entry is there to read after a move that returned true, until the next move.
 *       Its arrays are lent, not given.
 *   <li>After a move that returned false, only {@link #seek} may follow.
 *   <li>A cursor that cannot read throws. It never ends early.
 * </ul>
 *
 * <p>The current entry is a set of fields and not abstract methods: a merge reads it several times
 * a step, from cursors of several classes.
 */
public abstract class InternalCursor {
  /** In {@link #value}: the value is large, and {@link #loadValue} has it. */
  @SuppressWarnings("MutablePublicArray") // It has no elements.
  protected static final byte[] DEFERRED = new byte[0];

  protected byte[] key = Bytes.empty();
  protected int keyLength;
  protected long trailer;
  protected byte[] value = Bytes.empty();
  protected int valueFrom;
  protected int valueLength;

  protected InternalCursor() {}

  /**
   * Forward, moves to the first entry whose key is at least {@code bound}. Backward, moves to the
   * last entry whose key is less than {@code bound}.
   */
  public abstract boolean seek(byte[] bound);

  /**
   * A {@link #seek} to a bound that lies beyond the current entry. A cursor may override this to go
   * on from where it is, instead of searching from the start.
   */
  public boolean seekAhead(byte[] bound) {
    return seek(bound);
  }

  /** Moves one entry on. */
  public abstract boolean next();

  /**
   * May jump over entries that a range tombstone deletes, to save stepping through them. The
   * current entry must be covered by the tombstone, or lie past it. Returns whether there is a
   * current entry.
   */
  public boolean skipCovered(RangeTombstone tombstone) {
    return true;
  }

  /**
   * Reads a value that was {@link #DEFERRED}, and returns its array. A cursor that wraps another
   * passes the call on to the wrapped cursor.
   */
  protected byte[] loadValue() {
    throw new IllegalStateException("this cursor defers no value");
  }

  /** The stored key, from index 0 up to {@link #keyLength()}. */
  public final byte[] key() {
    return key;
  }

  public final int keyLength() {
    return keyLength;
  }

  public final byte[] copyKey() {
    return Arrays.copyOf(key, keyLength);
  }

  public final long trailer() {
    return trailer;
  }

  /** The array that holds the value, at {@link #valueFrom()}. */
  public final byte[] value() {
    return value != DEFERRED ? value : loadValue();
  }

  public final int valueFrom() {
    return valueFrom;
  }

  public final int valueLength() {
    return valueLength;
  }

  /** The length of the stored value, or of the value that it refers to. */
  public final int lengthWithBlob() {
    return Trailer.type(trailer) == ValueType.BLOB_REFERENCE
        ? BlobReference.of(this).valueLength()
        : valueLength;
  }

  public final int compareKey(byte[] other, int otherLength) {
    return Keys.compare(key, 0, keyLength, other, 0, otherLength);
  }

  /** Makes the current entry of {@code source} this cursor's too, without copying it. */
  protected final boolean setEntry(InternalCursor source) {
    // Storing a reference costs a GC barrier, and these two seldom change.
    if (key != source.key) {
      key = source.key;
    }
    if (value != source.value) {
      value = source.value;
    }
    keyLength = source.keyLength;
    trailer = source.trailer;
    valueFrom = source.valueFrom;
    valueLength = source.valueLength;
    return true;
  }

  /** Keeps the current key and sequence number, and gives the entry another stored value. */
  protected final boolean setValue(ValueType type, byte[] storedValue) {
    trailer = Trailer.of(Trailer.sequence(trailer), type);
    value = storedValue;
    valueFrom = 0;
    valueLength = storedValue.length;
    return true;
  }

  /** Keeps the first {@code shared} bytes of the current key, and appends the given ones. */
  protected final void setKey(int shared, byte[] bytes, int from, int length) {
    keyLength = shared + length;
    if (keyLength > key.length) {
      key = Arrays.copyOf(key, keyLength + 32);
    }
    System.arraycopy(bytes, from, key, shared, length);
  }
}
