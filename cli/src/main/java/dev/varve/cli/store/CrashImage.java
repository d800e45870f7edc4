package dev.varve.cli.store;

import dev.varve.cli.io.ScratchDirectory;
import dev.varve.cli.io.UserError;
import dev.varve.manifest.StoreDirectory;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Copies the files of an open store that no thread is working on: what a kill would leave. */
final class CrashImage {
  /** Shorter than any log record, so that only the last record is torn. */
  private static final int TORN_BYTES = 3;

  private CrashImage() {}

  static void copy(Path from, Path to, @Nullable Path tornLog) {
    try (Stream<Path> files = Files.list(from)) {
      Files.createDirectory(to);
      for (Path file : files.toList()) {
        // Opening the lock file would release the lock.
        if (!file.endsWith(StoreDirectory.LOCK)) {
          Path copy = Files.copy(file, to.resolve(file.getFileName()));
          if (file.equals(tornLog)) {
            try (FileChannel log = FileChannel.open(copy, StandardOpenOption.WRITE)) {
              log.truncate(log.size() - TORN_BYTES);
            }
          }
        }
      }
    } catch (IOException e) {
      ScratchDirectory.deleteTree(to);
      throw new UserError("cannot copy the scratch store: " + e);
    }
  }
}
