package dev.varve.disk;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Names one run of a process. A pid alone does not: it is reused, and each container has its own.
 *
 * @param start when it started. On Linux this counts from boot, so setting the clock leaves it be.
 * @param scope equal for processes that see each other in {@code /proc}, with the same pids and
 *     start times: those of one boot, one set of namespaces and one user
 */
record ProcessId(long pid, String start, String scope) {
  private static final String NO_SCOPE = "-";
  private static final Pattern TEXT = Pattern.compile("(\\d{1,18}) (\\d+) (\\S+)");
  private static final Path SELF = Path.of("/proc/self");

  // Indexes into /proc/PID/stat, counted from the field after the command's name.
  private static final int STATE = 0;
  private static final int START_TIME = 19;

  static ProcessId current() {
    long pid = ProcessHandle.current().pid();
    try {
      // The two differ if /proc was mounted for another pid namespace.
      if (Files.readSymbolicLink(SELF).toString().equals(Long.toString(pid))) {
        return new ProcessId(pid, stat(pid)[START_TIME], currentScope());
      }
    } catch (IOException e) {
      // This is not Linux, or /proc is hidden.
    }
    Instant start = ProcessHandle.current().info().startInstant().orElse(Instant.EPOCH);
    return new ProcessId(pid, Long.toString(start.toEpochMilli()), NO_SCOPE);
  }

  private static String currentScope() throws IOException {
    Path time = SELF.resolve("ns/time"); // Absent before Linux 5.6.
    return "%s,%s,%s,uid:%s"
        .formatted(
            read(Path.of("/proc/sys/kernel/random/boot_id")).strip(),
            Files.readSymbolicLink(SELF.resolve("ns/pid")),
            Files.isSymbolicLink(time) ? Files.readSymbolicLink(time) : "",
            Files.getAttribute(SELF, "unix:uid"));
  }

  /** The inverse of {@link #toString}. Null for any other text. */
  static @Nullable ProcessId parse(String text) {
    Matcher fields = TEXT.matcher(text);
    return fields.matches()
        ? new ProcessId(Long.parseLong(fields.group(1)), fields.group(2), fields.group(3))
        : null;
  }

  boolean canSee(ProcessId other) {
    return !scope.equals(NO_SCOPE) && scope.equals(other.scope);
  }

  /** For a process that the current one {@link #canSee}. A zombie counts as dead. */
  boolean isAlive() throws IOException {
    try {
      String[] stat = stat(pid);
      return stat[START_TIME].equals(start) && !stat[STATE].matches("[ZX]");
    } catch (IOException e) {
      if (Files.exists(Path.of("/proc/" + pid))) {
        throw e;
      }
      return false;
    }
  }

  // The command's name is in brackets, and may itself hold spaces and brackets.
  private static String[] stat(long pid) throws IOException {
    String line = read(Path.of("/proc/" + pid + "/stat"));
    return line.substring(line.lastIndexOf(')') + 2).split(" ", -1);
  }

  private static String read(Path file) throws IOException {
    return Descriptors.open(() -> ProcessLimits.read(file));
  }

  @Override
  public String toString() {
    return pid + " " + start + " " + scope;
  }
}
