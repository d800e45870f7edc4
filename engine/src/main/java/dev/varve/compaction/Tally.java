package dev.varve.compaction;

import java.util.concurrent.atomic.AtomicLong;

/** How often a kind of work was done, and how much it wrote. */
public final class Tally {
  private final AtomicLong count = new AtomicLong();
  private final AtomicLong bytes = new AtomicLong();

  Tally() {}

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
