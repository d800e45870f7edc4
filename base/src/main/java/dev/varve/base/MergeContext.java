package dev.varve.base;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The merge operands of one key, gathered from newest to oldest, and the rule that turns them into
 * a value.
 *
 * <p>An {@link ValueType#ADD} or {@link ValueType#APPEND} is written without reading the key, so
 * its effect is worked out later. Its stored value is {@code time (8) | lifetime (8) | payload}.
 * The time is when it was written, and decides whether the value under it had expired by then. The
 * lifetime, 0 for none, applies only if the operand creates the key. The payload of an add is the
 * amount (8).
 *
 * <p>Reused, and for one thread at a time.
 */
public final class MergeContext {
  public static final int HEADER_BYTES = 2 * Long.BYTES;

  /** A longer chain of adds to one key is replaced by their sum, so that reads stay fast. */
  public static final int MAX_ADDS_IN_A_ROW = 16;

  private static final int KEEP_BYTES = 4096;

  /** A counter is big-endian with its sign bit flipped, so that it sorts as a number. */
  private static final long ZERO = Long.reverseBytes(Long.MIN_VALUE);

  private final ByteWriter operands = new ByteWriter(0);
  private long[] trailers = {};
  private int[] ends = {};
  private int count;
  private boolean hasAppend;
  private long createdAt;

  /** The result's deadline, and then its value. */
  private final ByteWriter result = new ByteWriter(0);

  /** When the operand that starts at {@code from} was written. */
  public static long timeOf(byte[] bytes, int from) {
    return Bytes.getLong(bytes, from);
  }

  /** Copies in an operand that is older than those before it. */
  public void add(long trailer, byte[] bytes, int from, int length) {
    if (count == trailers.length) {
      trailers = Arrays.copyOf(trailers, 2 * count + MAX_ADDS_IN_A_ROW);
      ends = Arrays.copyOf(ends, trailers.length);
    }
    operands.put(bytes, from, length);
    trailers[count] = trailer;
    ends[count++] = operands.length();
    hasAppend |= Trailer.type(trailer) == ValueType.APPEND;
  }

  /**
   * Applies the operands, oldest first, and returns whether the key then has a value. An add leaves
   * a value that is not eight bytes long as it is.
   *
   * @param base holds the value under the operands, expired or not; null if there is none
   * @param rangeTombstone operands older than this sequence number have been deleted
   */
  public boolean merge(
      byte @Nullable [] base, int from, int length, long deadline, long rangeTombstone) {
    boolean present = base != null;
    createdAt = 0;
    result.truncate(0);
    result.putLong(deadline);
    if (base != null) {
      result.reserve(length + operands.length());
      result.put(base, from, length);
    }
    for (int i = count - 1; i >= 0; i--) {
      if (!Visibility.isCovered(Trailer.sequence(trailers[i]), rangeTombstone)) {
        apply(i, present);
        present = true;
      }
    }
    return present;
  }

  private void apply(int index, boolean present) {
    byte[] bytes = operands.array();
    int from = operandFrom(index);
    boolean isAdd = Trailer.type(trailers[index]) == ValueType.ADD;
    long time = timeOf(bytes, from);
    if (!present || deadline() <= time) {
      createdAt = Trailer.sequence(trailers[index]);
      long lifetime = Bytes.getLong(bytes, from + Long.BYTES);
      result.truncate(0);
      result.putLong(lifetime == 0 ? Deadlines.NEVER : Deadlines.after(time, lifetime));
      if (isAdd) {
        result.putLong(ZERO);
      }
    }
    if (!isAdd) {
      result.put(bytes, from + HEADER_BYTES, operandLength(index) - HEADER_BYTES);
    } else if (valueLength() == Long.BYTES) {
      long sum =
          Long.reverseBytes(Bytes.getLong(result.array(), Deadlines.BYTES))
              + Bytes.getLong(bytes, from + HEADER_BYTES);
      Bytes.putLong(result.array(), Deadlines.BYTES, Long.reverseBytes(sum));
    }
  }

  /** After a merge: the deadline, and from {@link Deadlines#BYTES} on the value. */
  public byte[] result() {
    return result.array();
  }

  public int valueLength() {
    return result.length() - Deadlines.BYTES;
  }

  public long deadline() {
    return Bytes.getLong(result.array(), 0);
  }

  /** After a merge: the sequence number of the operand that last created the key; 0 if none did. */
  public long createdAt() {
    return createdAt;
  }

  /** The result as the put that can take the place of the newest operand. */
  public StoredEntry toPut(byte[] key) {
    boolean expires = deadline() != Deadlines.NEVER;
    return new StoredEntry(
        key,
        Trailer.sequence(trailers[0]),
        expires ? ValueType.EXPIRING_PUT : ValueType.PUT,
        Arrays.copyOfRange(result.array(), expires ? 0 : Deadlines.BYTES, result.length()));
  }

  public int count() {
    return count;
  }

  public boolean hasAppend() {
    return hasAppend;
  }

  /** The size of all the operands. */
  public int bytes() {
    return operands.length();
  }

  /** The array that holds the operands. The newest has the index 0. */
  public byte[] operands() {
    return operands.array();
  }

  public long trailer(int index) {
    return trailers[index];
  }

  public int operandFrom(int index) {
    return index == 0 ? 0 : ends[index - 1];
  }

  public int operandLength(int index) {
    return ends[index] - operandFrom(index);
  }

  /** Starts again, and lets go of anything large. */
  public void clear() {
    if (count > 0) {
      count = 0;
      hasAppend = false;
      operands.clear(KEEP_BYTES);
      result.clear(KEEP_BYTES);
      if (trailers.length * Long.BYTES > KEEP_BYTES) {
        trailers = new long[0];
        ends = new int[0];
      }
    }
  }
}
