package dev.varve.wal;

import dev.varve.base.Deadlines;
import dev.varve.base.MergeOperand;
import dev.varve.base.ValueType;
import dev.varve.util.Bytes;
import java.util.function.LongConsumer;

/**
 * The writes that a {@link BatchWriter} encoded, with what the write path needs to know of them.
 *
 * @param needsTime whether it has lifetimes or merge operands that wait for {@link #stamp}
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Batch(
    byte[] bytes,
    int writes,
    int deletions,
    int rangeDeletions,
    boolean hasAppends,
    boolean needsTime,
    int largestValue) {
  public static Batch of(byte[] bytes) {
    int writes = 0;
    int deletions = 0;
    int rangeDeletions = 0;
    boolean hasAppends = false;
    boolean needsTime = false;
    int largestValue = 0;
    for (BatchReader write = new BatchReader(bytes); write.next(); writes++) {
      deletions += write.type() == ValueType.DELETE ? 1 : 0;
      rangeDeletions += write.type() == ValueType.DELETE_RANGE ? 1 : 0;
      hasAppends |= write.type() == ValueType.APPEND;
      needsTime |= lacksTime(write);
      largestValue = Math.max(largestValue, write.valueLength());
    }
    return new Batch(bytes, writes, deletions, rangeDeletions, hasAppends, needsTime, largestValue);
  }

  /**
   * Whether the write still waits for {@link #stamp}. Until then a put holds its negated lifetime
   * in place of a deadline, and a merge operand has the time -1.
   */
  private static boolean lacksTime(BatchReader write) {
    return (write.type() == ValueType.EXPIRING_PUT || write.type().isOperand())
        && Bytes.getLong(write.array(), write.valueFrom()) < 0;
  }

  /** Gives encoded writes the time of their commit: all their lifetimes start then. */
  public static void stamp(byte[] bytes, long nowMillis) {
    stamp(bytes, nowMillis, lifetime -> {});
  }

  /** The same, and passes the lifetime of each stamped write to {@code lifetimes}. */
  public static void stamp(byte[] bytes, long nowMillis, LongConsumer lifetimes) {
    for (BatchReader write = new BatchReader(bytes); write.next(); ) {
      if (lacksTime(write)) {
        int at = write.valueFrom();
        boolean isOperand = write.type().isOperand();
        long lifetime = isOperand ? MergeOperand.lifetimeOf(bytes, at) : -Bytes.getLong(bytes, at);
        Bytes.putLong(bytes, at, isOperand ? nowMillis : Deadlines.after(nowMillis, lifetime));
        lifetimes.accept(lifetime);
      }
    }
  }

  public int length() {
    return bytes.length;
  }

  public boolean onlyDeletes() {
    return writes == deletions + rangeDeletions;
  }
}
