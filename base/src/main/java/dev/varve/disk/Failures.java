package dev.varve.disk;

import dev.varve.error.CorruptionException;
import dev.varve.error.VarveException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.Objects;

/** Words a failed file operation for the person who has to fix it. */
final class Failures {
  private Failures() {}

  static VarveException cannot(String verb, Path path, IOException cause) {
    return new VarveException("cannot " + verb + " " + path + ": " + reason(cause), cause);
  }

  static CorruptionException cutShort(Path file, long offset) {
    return new CorruptionException(file, offset, "the file is cut short or cannot be read there");
  }

  // The commonest NIO exceptions have only the path for a message.
  private static String reason(IOException cause) {
    if (cause instanceof NoSuchFileException) {
      return "no such file or directory";
    } else if (cause instanceof AccessDeniedException) {
      return "permission denied";
    } else if (cause instanceof NotDirectoryException
        || cause instanceof FileAlreadyExistsException) {
      return "it is not a directory";
    } else if (cause instanceof FileSystemException named && named.getReason() != null) {
      return named.getReason();
    }
    return Objects.requireNonNullElse(cause.getMessage(), cause.toString());
  }
}
