package dev.varve.sstable;

import dev.varve.base.Deadlines;
import java.util.Arrays;

/** Works out when a table will be worth rewriting for its expired entries, in bounded memory. */
final class ExpirySample {
  private static final int MAX_SAMPLES = 512;

  /** A deadline for every {@link #step} bytes of expiring entries. */
  private long[] deadlines = {};

  private int count;
  private long step = 16;
  private long owedBytes;
  private long expiringBytes;
  private long allBytes;
  private long lastDeadline;

  void add(long bytes, long deadline) {
    allBytes += bytes;
    lastDeadline = bytes > 0 ? Math.max(lastDeadline, deadline) : lastDeadline;

    if (deadline == Deadlines.NEVER) {
      return;
    }
    expiringBytes += bytes;
    for (owedBytes += bytes; owedBytes > 0; owedBytes -= step) {
      if (count == deadlines.length) {
        thin();
      }
      deadlines[count++] = deadline;
    }
  }

  long lastDeadline() {
    return lastDeadline;
  }

  private void thin() {
    long[] thinned = new long[MAX_SAMPLES];
    step *= count > 0 ? 2 : 1;
    count /= 2;
    for (int i = 0; i < count; i++) {
      thinned[i] = deadlines[2 * i];
    }
    deadlines = thinned;
  }

  /**
   * When a quarter of the table or half of its expiring bytes have expired, whichever comes first.
   * Never, if less than a tenth of it can expire.
   */
  long reclaimAt() {
    if (10 * expiringBytes < allBytes || count == 0) {
      return Deadlines.NEVER;
    }
    Arrays.sort(deadlines, 0, count);
    return deadlines[(int) Math.min((count - 1) / 2, allBytes / 4 / step)];
  }
}
