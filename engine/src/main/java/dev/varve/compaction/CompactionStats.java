package dev.varve.compaction;

import dev.varve.api.CompactionReason;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** How many flushes or compactions there have been, and how much they wrote. */
public final class CompactionStats {
  private final AtomicLong count = new AtomicLong();
  private final AtomicLong bytes = new AtomicLong();
  private final Map<CompactionReason, Long> bytesByReason = new ConcurrentHashMap<>();

  CompactionStats() {}

  void add(CompactionReason reason, long bytesWritten) {
    bytesByReason.merge(reason, bytesWritten, Long::sum);
    add(bytesWritten);
  }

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

  /** A reason that no compaction has had is left out. */
  public Map<CompactionReason, Long> bytesByReason() {
    return Map.copyOf(bytesByReason);
  }
}
