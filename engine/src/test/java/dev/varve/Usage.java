package dev.varve;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What this process holds. The counts of files need Linux. */
final class Usage {
  private Usage() {}

  /**
   * Live heap and direct buffers. The heap is read as the collection left it, so others may
   * allocate.
   */
  static long memory() {
    long heap;
    long young;
    long full;
    // The JVM skips the collection, or does a young one, while native code holds an array.
    do {
      young = collections("Copy");
      full = collections("MarkSweepCompact");
      System.gc();
      heap =
          ManagementFactory.getMemoryPoolMXBeans().stream()
              .filter(pool -> pool.getType() == java.lang.management.MemoryType.HEAP)
              .mapToLong(pool -> pool.getCollectionUsage().getUsed())
              .sum();
    } while (collections("MarkSweepCompact") == full || collections("Copy") != young);
    return heap
        + ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
            .filter(pool -> pool.getName().equals("direct"))
            .mapToLong(BufferPoolMXBean::getMemoryUsed)
            .sum();
  }

  private static long collections(String collector) {
    return ManagementFactory.getGarbageCollectorMXBeans().stream()
        .filter(bean -> bean.getName().equals(collector))
        .findFirst()
        .orElseThrow()
        .getCollectionCount();
  }

  /** Options under which {@link #memory} counts live objects and no dead wood. */
  static List<String> exactHeap() {
    return List.of("-Xmx256m", "-XX:+UseSerialGC", "-XX:MarkSweepAlwaysCompactCount=1");
  }

  static List<String> descriptorsUnder(Path directory) {
    List<String> targets = new ArrayList<>();
    for (File link : new File("/proc/self/fd").listFiles()) {
      try {
        targets.add(Files.readSymbolicLink(link.toPath()).toString());
      } catch (IOException e) {
        // It was closed meanwhile.
      }
    }
    return targets.stream().filter(target -> target.startsWith(directory.toString())).toList();
  }

  static List<String> mappingsUnder(Path directory) {
    try {
      return Files.readAllLines(Path.of("/proc/self/maps")).stream()
          .filter(line -> line.contains(directory.toString()))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The bytes that this thread allocates during the call. */
  static long allocatedBy(Runnable call) {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    call.run();
    return threads.getCurrentThreadAllocatedBytes() - before;
  }
}
