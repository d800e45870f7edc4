package dev.varve.bench.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.management.OperatingSystemMXBean;
import dev.varve.base.Printable;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.Optional;

/** Describes where a benchmark ran. */
final class Machine {
  private Machine() {}

  static String jdk() {
    return System.getProperty("java.vm.name")
        + " "
        + Runtime.version()
        + ", heap limit "
        + Printable.size(Runtime.getRuntime().maxMemory());
  }

  static String hardware() {
    var system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    return "%s cores (%s), %s of memory, %s"
        .formatted(
            system.getAvailableProcessors(),
            processor().orElse(system.getArch()),
            Printable.size(system.getTotalMemorySize()),
            system.getName());
  }

  private static Optional<String> processor() {
    try (BufferedReader lines = new ProcessBuilder("lscpu").start().inputReader(UTF_8)) {
      return lines
          .lines()
          .filter(line -> line.startsWith("Model name:"))
          .map(line -> line.substring(line.indexOf(':') + 1).strip())
          .findFirst();
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
