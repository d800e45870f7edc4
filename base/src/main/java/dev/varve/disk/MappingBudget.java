package dev.varve.disk;

import java.nio.file.Path;
import java.util.Optional;

/**
 * Counts what the JVM's stores have mapped. It stops them well short of the process's limits,
 * because the JVM itself dies if it cannot map a stack or grow its heap.
 */
final class MappingBudget {
  /** After a refusal the JDK collects the heap and sleeps for 100 ms, so it is not asked often. */
  private static final int SKIPS_AFTER_REFUSAL = 100;

  private static final long MAX_MAPPINGS = ProcessLimits.mappings() / 4;
  private static final long MEMORY_BYTES = ProcessLimits.memoryBytes(Path.of("/"));
  private static final Optional<Long> ADDRESS_SPACE_BYTES = ProcessLimits.addressSpaceBytes();

  private static int mappings;
  private static long mappedBytes;
  private static int skips;

  private MappingBudget() {}

  static synchronized boolean tryReserve(long bytes) {
    if (skips > 0) {
      skips--;
      return false;
    } else if (mappings >= MAX_MAPPINGS || !fitsAddressSpace(bytes)) {
      return false;
    }
    mappings++;
    mappedBytes += bytes;
    return true;
  }

  /** Under a limit on address space, at least as much must stay free as the stores have mapped. */
  private static boolean fitsAddressSpace(long bytes) {
    if (ADDRESS_SPACE_BYTES.isEmpty()) {
      return true;
    }
    long limit = ADDRESS_SPACE_BYTES.get();
    long free = limit - ProcessLimits.usedAddressSpaceBytes().orElse(limit);
    return mappedBytes + bytes <= free - bytes;
  }

  static synchronized void release(long bytes) {
    mappings--;
    mappedBytes -= bytes;
  }

  /** Notes that the operating system had no room for a mapping that was within the budget. */
  static synchronized void backOff() {
    skips = SKIPS_AFTER_REFUSAL;
  }

  /** Half of the memory beyond the heap, less what is mapped. Negative if more is mapped. */
  static synchronized long spareMemoryBytes() {
    return (MEMORY_BYTES - Runtime.getRuntime().maxMemory()) / 2 - mappedBytes;
  }
}
