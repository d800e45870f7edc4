package dev.varve.compaction;

import java.util.concurrent.atomic.AtomicLong;

/** How many flushes or compactions there have been, and how much they wrote. */
public final class CompactionStats {
  private final AtomicLong count = new AtomicLong();
  private final AtomicLong bytes = new AtomicLong();

  CompactionStats() {}

  void add(long bytesWritten) {
    bytes.addAndGet(bytesWritten);
    count.incrementAndGet();
  }

  public long count() {
    return count.get();
  }

  public long bytes() {
    return bytes.get();
  }
}
