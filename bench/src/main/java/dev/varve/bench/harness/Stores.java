package dev.varve.bench.harness;

import dev.varve.cli.io.UserError;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;

/** The files of a closed store, of any engine. */
public final class Stores {
  private Stores() {}

  static List<Path> files(Path store) throws IOException {
    try (Stream<Path> files = Files.list(store)) {
      return files.filter(Files::isRegularFile).toList();
    }
  }

  public static void readAll(Path store) throws IOException {
    for (Path file : files(store)) {
      try (InputStream in = Files.newInputStream(file)) {
        in.transferTo(OutputStream.nullOutputStream());
      }
    }
  }

  /** Copies all but the lock file, since opening and closing that would drop a lock on it. */
  public static void copy(Path store, Path target) {
    try {
      Files.createDirectories(target);
      for (Path file : files(store)) {
        if (!file.endsWith("LOCK")) {
          Path copy = Files.copy(file, target.resolve(file.getFileName()));
          // Or the write-back would run during the next measurement.
          try (FileChannel channel = FileChannel.open(copy, StandardOpenOption.READ)) {
            channel.force(true);
          }
        }
      }
    } catch (IOException e) {
      throw new UserError("cannot copy " + store + " to " + target + ": " + e);
    }
  }
}
