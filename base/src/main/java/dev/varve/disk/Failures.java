package dev.varve.disk;

import dev.varve.error.CorruptionException;
import dev.varve.error.DiskFullException;
import dev.varve.error.VarveException;
import dev.varve.util.Log;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Locale;
import java.util.Objects;

/**
 * Tells what a failed file operation means, and words it for the person who has to fix it.
 *
 * <p>Java hides the error number and gives only the C library's text, which may be translated. So
 * where the English words are not found, an experiment on a device decides.
 */
public final class Failures {
  private static final Path NULL_DEVICE = Path.of("/dev/null");

  private static final Path FULL_DEVICE = Path.of("/dev/full");

  private Failures() {}

  /** Whether the error is EMFILE or ENFILE. The second wording is that of musl. */
  static boolean isOutOfDescriptors(IOException e) {
    if (says(e, "too many open files") || says(e, "no file descriptors available")) {
      return true;
    }
    try {
      Files.newByteChannel(NULL_DEVICE).close();
      return false;
    } catch (IOException probe) {
      return Files.isReadable(NULL_DEVICE) && reason(probe).equals(reason(e));
    }
  }

  /** Whether a sync failed with EINVAL or ENOTSUP. Linux gives EINVAL for the null device too. */
  static boolean isUnsupportedSync(IOException e) {
    if (says(e, "invalid argument") || says(e, "not supported")) {
      return true;
    }
    try (var channel = Descriptors.open(() -> AsynchronousFileChannel.open(NULL_DEVICE))) {
      channel.force(true);
      return false;
    } catch (IOException probe) {
      return reason(probe).equals(reason(e));
    }
  }

  private static boolean says(IOException e, String words) {
    return reason(e).toLowerCase(Locale.ROOT).contains(words);
  }

  static VarveException cannot(String verb, Path path, IOException cause) {
    String message = "cannot " + verb + " " + path + ": " + reason(cause);
    return isOutOfSpace(cause)
        ? new DiskFullException(message, cause)
        : new VarveException(message, cause);
  }

  /**
   * Whether the error is ENOSPC or EDQUOT. On Linux every write to {@code /dev/full} fails with
   * ENOSPC, which shows how this system words that error.
   */
  private static boolean isOutOfSpace(IOException e) {
    if (says(e, "no space left") || says(e, "quota exceeded") || says(e, "not enough space")) {
      return true;
    }
    try (OutputStream full = Files.newOutputStream(FULL_DEVICE, StandardOpenOption.WRITE)) {
      full.write(0);
      return false;
    } catch (IOException probe) {
      return Files.isWritable(FULL_DEVICE)
          && !(probe instanceof FileSystemException)
          && reason(probe).equals(reason(e));
    }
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
    String message = Objects.requireNonNullElse(cause.getMessage(), cause.toString());
    // The classes of java.io say "path (reason)".
    return cause instanceof FileNotFoundException && message.endsWith(")")
        ? message.substring(message.lastIndexOf('(') + 1, message.length() - 1)
        : message;
  }

  /** Runs an action whose failure loses nothing, such as closing a file that was only read. */
  public static void warnOnly(Runnable action) {
    try {
      action.run();
    } catch (VarveException e) {
      Log.warning(String.valueOf(e.getMessage()), null);
    }
  }
}
