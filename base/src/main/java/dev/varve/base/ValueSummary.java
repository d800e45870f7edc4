package dev.varve.base;

import dev.varve.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * All that later merge operands need to know of a value, and the rule by which they change it.
 *
 * <p>The rest of the value follows from its length: after the head come the key's newest pieces, as
 * many as it takes. So a reader that meets a summary knows at once whether the key is there, and
 * never reads the pieces of an earlier value that has expired. A summary is stored above the
 * operand that it describes, as {@code time (8) | deadline (8) | length (8) | head}.
 *
 * @param head the value's first bytes, big-endian. They are kept here because an add changes them
 * @param headLength how many those are: all of a value of up to eight bytes, and up to eight of a
 *     longer one
 */
public record ValueSummary(long deadline, long length, long head, int headLength) {
  static final int HEAD_AT = 3 * Long.BYTES;

  /** A counter is big-endian with its sign bit flipped, so that it sorts as a number. */
  private static final long ZERO = Long.MIN_VALUE;

  /** Describes the stored value of a put, a blob reference or a summary. */
  public static ValueSummary of(ValueType type, byte[] bytes, int from, int length) {
    if (type == ValueType.SUMMARY) {
      return new ValueSummary(
          Bytes.getLong(bytes, from + Long.BYTES),
          Bytes.getLong(bytes, from + 2 * Long.BYTES),
          shiftIn(0, bytes, from + HEAD_AT, length - HEAD_AT),
          length - HEAD_AT);
    }
    int skip = type.deadlineBytes();
    long deadline = Deadlines.of(type, bytes, from);
    return type == ValueType.BLOB_REFERENCE
        ? new ValueSummary(deadline, BlobReference.decode(bytes, from).valueLength(), 0, 0)
        : new ValueSummary(deadline, 0, 0, 0).append(bytes, from + skip, length - skip);
  }

  /**
   * The value after one more operand. An add leaves a value that is not eight bytes long as it is.
   *
   * @param before null if the key had no value
   * @param payload read only if it has at most eight bytes
   */
  public static ValueSummary after(
      @Nullable ValueSummary before,
      boolean isAdd,
      long timeMillis,
      long lifetimeMillis,
      byte[] payload,
      int from,
      int length) {
    ValueSummary value = before;
    if (value == null || value.deadline <= timeMillis) {
      long deadline =
          lifetimeMillis == 0 ? Deadlines.NEVER : Deadlines.after(timeMillis, lifetimeMillis);
      value =
          isAdd
              ? new ValueSummary(deadline, Long.BYTES, ZERO, Long.BYTES)
              : new ValueSummary(deadline, 0, 0, 0);
    }
    return isAdd ? value.add(Bytes.getLong(payload, from)) : value.append(payload, from, length);
  }

  private ValueSummary add(long amount) {
    return length == Long.BYTES
        ? new ValueSummary(deadline, length, head + amount, headLength)
        : this;
  }

  private ValueSummary append(byte[] piece, int from, int count) {
    return length + count <= Long.BYTES
        ? new ValueSummary(
            deadline, length + count, shiftIn(head, piece, from, count), headLength + count)
        : new ValueSummary(deadline, length + count, head, headLength);
  }

  private static long shiftIn(long head, byte[] bytes, int from, int count) {
    for (int i = 0; i < count; i++) {
      head = head << 8 | (bytes[from + i] & 0xFF);
    }
    return head;
  }

  /** How many bytes have to come from pieces. */
  public long bytesInPieces() {
    return length - headLength;
  }

  public void copyHeadTo(byte[] target, int at) {
    for (int i = 0; i < headLength; i++) {
      target[at + i] = (byte) (head >>> (8 * (headLength - 1 - i)));
    }
  }

  /**
   * The entry that goes above the operand with this sequence number and time. If the head is the
   * whole value, that is a put.
   */
  public StoredEntry toEntry(byte[] key, long sequence, long timeMillis) {
    if (bytesInPieces() == 0) {
      byte[] value = new byte[headLength];
      copyHeadTo(value, 0);
      return StoredEntry.put(key, sequence, value, deadline);
    }
    byte[] stored = new byte[HEAD_AT + headLength];
    Bytes.putLong(stored, 0, timeMillis);
    Bytes.putLong(stored, Long.BYTES, deadline);
    Bytes.putLong(stored, 2 * Long.BYTES, length);
    copyHeadTo(stored, HEAD_AT);
    return new StoredEntry(key, sequence, ValueType.SUMMARY, stored);
  }
}
