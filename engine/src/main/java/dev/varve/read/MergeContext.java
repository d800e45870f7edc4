package dev.varve.read;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Verdict;
import dev.varve.base.BlobReference;
import dev.varve.base.ByteReader;
import dev.varve.base.ByteWriter;
import dev.varve.base.MergeOperand;
import dev.varve.base.Trailer;
import dev.varve.base.ValueSummary;
import dev.varve.base.ValueType;
import dev.varve.base.Visibility;
import dev.varve.error.VarveException;
import dev.varve.util.Bytes;
import dev.varve.util.Printable;
import dev.varve.version.ReadView;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link Lookup} that starts when it meets a merge operand. It has two stages.
 *
 * <ol>
 *   <li>It gathers operands, newest first, until it reaches a put, a summary, a tombstone or the
 *       end of the key's versions. Applying them to that, oldest first, gives the value's deadline
 *       and length.
 *   <li>If the value is wanted, it fills one array of that length from the back: with the pieces
 *       that it has gathered, and then with those that the search goes on to find.
 * </ol>
 *
 * <p>Reused, and for one thread at a time.
 */
final class MergeContext {
  private static final int KEEP_BYTES = 4096;

  /**
   * Three varints for each operand: its length and type, its lifetime, and the bits in which its
   * time differs from that of the operand before. A table that was written without summaries can
   * have millions in a row, so they must be small.
   */
  private final ByteWriter headers = new ByteWriter(0);

  private final ByteWriter payloads = new ByteWriter(0);
  private final ByteReader in = new ByteReader();
  private int count;
  private long oldestMillis;

  /** Null while it is not in use. */
  private @Nullable ReadView view;

  private LongSupplier clock = () -> 0;
  private boolean wantsValue;
  private long rangeTombstone;
  private long newestMillis;

  /** Null during the first stage. */
  private @Nullable ValueSummary summary;

  private byte[] value = Bytes.empty();

  /** How many bytes after the value's head are still to be filled. */
  private int missing;

  /** Versions older than {@code newRangeTombstone} have been deleted. */
  void start(
      ReadView newView,
      LongSupplier newClock,
      boolean newWantsValue,
      long newRangeTombstone,
      long newestOperandMillis) {
    view = newView;
    clock = newClock;
    wantsValue = newWantsValue;
    rangeTombstone = newRangeTombstone;
    newestMillis = newestOperandMillis;
  }

  boolean isStarted() {
    return view != null;
  }

  /** Takes the next older version. The search goes on while the verdict is {@code OPERANDS}. */
  Verdict offer(long trailer, byte[] bytes, int from, int length) {
    ValueType type = Trailer.type(trailer);
    if (Visibility.isCovered(Trailer.sequence(trailer), rangeTombstone)) {
      return Verdict.RANGE_DELETED;
    } else if (type == ValueType.DELETE) {
      return Verdict.DELETED;
    }
    if (summary == null) {
      if (type == ValueType.ADD || type == ValueType.APPEND) {
        gather(type == ValueType.ADD, bytes, from, length);
        return Verdict.OPERANDS;
      }
      ValueSummary base = ValueSummary.of(type, bytes, from, length);
      applyOperandsTo(base);
      if (missing == 0) {
        return Visibility.hasExpired(base.deadline(), clock) ? Verdict.EXPIRED : Verdict.FOUND;
      }
    }
    if (type == ValueType.BLOB_REFERENCE) {
      byte[] blob = requireNonNull(view).version().readBlob(BlobReference.decode(bytes, from));
      fill(blob, blob.length, blob.length);
    } else if (type == ValueType.APPEND) {
      fill(bytes, from + length, length - MergeOperand.HEADER_BYTES);
    } else if (type.isInlinePut()) {
      fill(bytes, from + length, length - type.deadlineBytes());
    }
    return missing > 0 ? Verdict.OPERANDS : Verdict.FOUND;
  }

  private void gather(boolean isAdd, byte[] bytes, int from, int length) {
    int payload = length - MergeOperand.HEADER_BYTES;
    long time = MergeOperand.timeOf(bytes, from) & Long.MAX_VALUE;
    headers.putVarint(2L * payload + (isAdd ? 1 : 0));
    headers.putVarint(MergeOperand.lifetimeOf(bytes, from) & Long.MAX_VALUE);
    headers.putVarint(time ^ oldestMillis);
    oldestMillis = time;
    payloads.put(bytes, from + MergeOperand.HEADER_BYTES, keptBytes(payload));
    count++;
  }

  /**
   * How much of a payload to copy. If the value is not wanted, only payloads of up to eight bytes
   * matter, since no longer one can change the head of a {@link ValueSummary}.
   */
  private int keptBytes(int payload) {
    return wantsValue || payload <= Long.BYTES ? payload : 0;
  }

  /** Ends the first stage, and begins the second if there is a value to read. */
  private void applyOperandsTo(@Nullable ValueSummary base) {
    ValueSummary result = base;
    long time = oldestMillis;
    for (int end = headers.length(), payloadFrom = payloads.length(); end > 0; ) {
      int start = varintBefore(varintBefore(varintBefore(end)));
      in.reset(headers.array(), start, end);
      long lengthAndType = in.getVarint();
      int length = (int) (lengthAndType / 2);
      payloadFrom -= keptBytes(length);
      result =
          ValueSummary.after(
              result,
              lengthAndType % 2 == 1,
              time,
              in.getVarint(),
              payloads.array(),
              payloadFrom,
              length);
      time ^= in.getVarint();
      end = start;
    }
    summary = result;
    if (result != null && wantsValue && !Visibility.hasExpired(result.deadline(), clock)) {
      startValue(result);
    }
  }

  /** Only the last byte of a varint has its top bit clear, so they can be walked backward. */
  private int varintBefore(int end) {
    int start = end - 1;
    while (start > 0 && headers.array()[start - 1] < 0) {
      start--;
    }
    return start;
  }

  private void startValue(ValueSummary result) {
    if (result.length() > Integer.MAX_VALUE - Long.BYTES) {
      throw new VarveException(
          "a value of " + Printable.size(result.length()) + " is too long for an array");
    }
    value = new byte[(int) result.length()];
    result.copyHeadTo(value, 0);
    missing = (int) result.bytesInPieces();
    in.reset(headers.array(), 0, headers.length());
    for (int end = 0; missing > 0 && in.hasMore(); ) {
      long lengthAndType = in.getVarint();
      in.getVarint();
      in.getVarint();
      int length = (int) (lengthAndType / 2);
      end += length;
      fill(payloads.array(), end, lengthAndType % 2 == 1 ? 0 : length);
    }
  }

  /** Puts the piece that ends at {@code end} in front of the newer ones. */
  private void fill(byte[] bytes, int end, int length) {
    int taken = Math.min(length, missing);
    missing -= taken;
    System.arraycopy(
        bytes, end - taken, value, requireNonNull(summary).headLength() + missing, taken);
  }

  /** After the search: what the key's versions amount to, expired or not, or null if nothing. */
  @Nullable ValueSummary result() {
    if (summary == null) {
      applyOperandsTo(null);
    }
    if (missing > 0) {
      throw new VarveException("the store lacks " + missing + " bytes of an appended value");
    }
    return summary;
  }

  /** The value, in an array of its own. Empty if it was not wanted, or has expired. */
  byte[] value() {
    return value;
  }

  /** How many operands it had to gather. */
  int count() {
    return count;
  }

  long newestMillis() {
    return newestMillis;
  }

  /** Starts again, and lets go of anything large. */
  void clear() {
    view = null;
    summary = null;
    value = Bytes.empty();
    missing = 0;
    count = 0;
    oldestMillis = 0;
    headers.clear(KEEP_BYTES);
    payloads.clear(KEEP_BYTES);
    in.reset(Bytes.empty(), 0, 0);
  }
}
