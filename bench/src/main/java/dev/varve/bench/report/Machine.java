package dev.varve.bench.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.management.OperatingSystemMXBean;
import dev.varve.util.Printable;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;

/** Describes what ran a benchmark, and where. */
final class Machine {
  private Machine() {}

  /** By name, for every output. */
  static Map<String, String> describe() {
    Properties build = new Properties();
    try (InputStream in = requireNonNull(Machine.class.getResourceAsStream("build.properties"))) {
      build.load(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Map<String, String> origin = new LinkedHashMap<>();
    origin.put("Varve version", build.getProperty("version"));
    // Outside a git checkout the build leaves the placeholder as it is.
    String commit = build.getProperty("commit", "");
    origin.put(
        "Commit",
        commit.startsWith("$")
            ? "unknown"
            : commit + (Boolean.parseBoolean(build.getProperty("dirty")) ? " with changes" : ""));
    origin.put("Hardware", hardware());
    origin.put("JDK", jdk());
    return origin;
  }

  private static String jdk() {
    return System.getProperty("java.vm.name")
        + " "
        + Runtime.version()
        + ", heap limit "
        + Printable.size(Runtime.getRuntime().maxMemory());
  }

  private static String hardware() {
    var system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    return "%s cores (%s), %s of memory, %s"
        .formatted(
            system.getAvailableProcessors(),
            processor().orElse(system.getArch()),
            Printable.size(system.getTotalMemorySize()),
            system.getName() + " " + system.getVersion());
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
