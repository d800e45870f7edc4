package dev.varve.wal;

import dev.varve.base.ValueType;

/** What the write path needs to know of an encoded batch, from one pass over it. */
public record BatchSummary(
    int writes, int deletions, int rangeDeletions, boolean hasOperands, int largestValue) {
  public static BatchSummary of(byte[] batch) {
    int writes = 0;
    int deletions = 0;
    int rangeDeletions = 0;
    boolean hasOperands = false;
    int largestValue = 0;
    for (BatchReader write = new BatchReader(batch); write.next(); writes++) {
      deletions += write.type() == ValueType.DELETE ? 1 : 0;
      rangeDeletions += write.type() == ValueType.DELETE_RANGE ? 1 : 0;
      hasOperands |= write.type().isOperand();
      largestValue = Math.max(largestValue, write.valueLength());
    }
    return new BatchSummary(writes, deletions, rangeDeletions, hasOperands, largestValue);
  }

  public boolean onlyDeletes() {
    return writes == deletions + rangeDeletions;
  }
}
