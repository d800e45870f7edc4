package dev.varve.disk;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.UnixOperatingSystemMXBean;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What the operating system allows this process. Linux says so in files, which any runtime can
 * read. Elsewhere the module {@code jdk.management} is asked, if the runtime has it.
 */
final class ProcessLimits {
  private static final long USUAL_DESCRIPTORS = 1024;
  private static final long USUAL_MAPPINGS = 65_530;
  private static final Path LIMITS = Path.of("/proc/self/limits");
  private static final boolean HAS_MANAGEMENT =
      ModuleLayer.boot().findModule("jdk.management").isPresent();

  private ProcessLimits() {}

  /** The limit that {@code ulimit -n} sets. */
  static long descriptors() {
    return number(LIMITS, "Max open files")
        .orElseGet(() -> HAS_MANAGEMENT ? Management.descriptors() : USUAL_DESCRIPTORS);
  }

  static long mappings() {
    return number(Path.of("/proc/sys/vm/max_map_count"), "").orElse(USUAL_MAPPINGS);
  }

  /** The limit that {@code ulimit -v} sets, if there is one. */
  static Optional<Long> addressSpaceBytes() {
    return number(LIMITS, "Max address space");
  }

  static Optional<Long> usedAddressSpaceBytes() {
    return number(Path.of("/proc/self/status"), "VmSize:").map(kib -> kib << 10);
  }

  /**
   * The machine's memory or the container's limit, whichever is less. Zero if it is unknown.
   *
   * @param root the directory that holds {@code proc} and {@code sys}
   */
  static long memoryBytes(Path root) {
    return number(root.resolve("proc/meminfo"), "MemTotal:")
        .map(kib -> Math.min(kib << 10, cgroupBytes(root)))
        .orElseGet(() -> HAS_MANAGEMENT ? Management.memoryBytes() : 0);
  }

  private static long cgroupBytes(Path root) {
    Path mount = root.resolve("sys/fs/cgroup");
    Path groups = root.resolve("proc/self/cgroup");
    String version1 = find(groups, "\\d+:memory:/(\\p{Print}*)").orElse("");
    String version2 = find(groups, "0::/(\\p{Print}*)").orElse("");
    return Math.min(
        lowestLimit(mount.resolve("memory"), version1, "memory.limit_in_bytes"),
        lowestLimit(mount, version2, "memory.max"));
  }

  /** A group is bound by its ancestors too. A container may see only the top of the mount. */
  private static long lowestLimit(Path mount, String group, String fileName) {
    long lowest = Long.MAX_VALUE;
    for (Path at = mount.resolve(group); at != null && at.startsWith(mount); at = at.getParent()) {
      lowest = Math.min(lowest, number(at.resolve(fileName), "").orElse(Long.MAX_VALUE));
    }
    return lowest;
  }

  /** Empty where there is a word for no limit, or a number too large to be one. */
  private static Optional<Long> number(Path file, String label) {
    return find(file, label + "\\s*(\\d{1,18})\\b").map(Long::valueOf);
  }

  /** The first group of the first line that starts with the pattern. */
  private static Optional<String> find(Path file, String pattern) {
    try {
      Matcher match = Pattern.compile("(?m)^" + pattern).matcher(read(file));
      return match.find() ? Optional.of(match.group(1)) : Optional.empty();
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /**
   * Reads a file that the kernel generates. {@code Files.readString} starts with a single byte when
   * the size is given as 0, and the files of {@code /proc/sys} end after the first read.
   */
  static String read(Path file) throws IOException {
    try (var in = new FileInputStream(file.toFile())) {
      return new String(in.readNBytes(16 << 10), ISO_8859_1);
    }
  }

  /** A class of its own, so that a runtime without the module never has to link it. */
  private static final class Management {
    static long descriptors() {
      return ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
          ? unix.getMaxFileDescriptorCount()
          : 16_384; // Windows allows millions of handles.
    }

    static long memoryBytes() {
      return ManagementFactory.getOperatingSystemMXBean() instanceof OperatingSystemMXBean system
          ? system.getTotalMemorySize()
          : 0;
    }
  }
}
