package dev.varve.cli.io;

import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Supplier;

/** Shows the progress of work that writes tables, by how much their directory has grown. */
public final class DirectoryProgress {
  private DirectoryProgress() {}

  public static <T> T watch(
      Screen screen, String label, Path source, Path target, Supplier<T> work) {
    long before = bytesIn(target);
    return Progress.during(screen, label, () -> bytesIn(target) - before, bytesIn(source), work);
  }

  public static long bytesIn(Path directory) {
    return Arrays.stream(Objects.requireNonNullElse(directory.toFile().listFiles(), new File[0]))
        .mapToLong(File::length)
        .sum();
  }
}
