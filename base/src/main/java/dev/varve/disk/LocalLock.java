package dev.varve.disk;

import static java.util.Objects.requireNonNull;

import dev.varve.error.StoreLockedException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;

/**
 * An operating-system lock on a file, with a claim inside the JVM in front of it.
 *
 * <p>Closing any descriptor of a file drops the whole process's lock on it, so a second opener in
 * this JVM must be refused before it touches the file. The claim is a system property, which unlike
 * a static field is also seen by a copy of Varve in another class loader.
 */
final class LocalLock implements Disk.Lock {
  private final Path file;
  private final String claim;
  private final FileChannel channel;

  private LocalLock(Path file, String claim, FileChannel channel) {
    this.file = file;
    this.claim = claim;
    this.channel = channel;
  }

  static Disk.Lock acquire(Path file) {
    try {
      String claim =
          "dev.varve.lock." + identity(requireNonNull(file.toAbsolutePath().getParent()));
      if (System.getProperties().putIfAbsent(claim, file.toString()) != null) {
        throw new StoreLockedException(file, "this process");
      }
      try {
        return new LocalLock(file, claim, openLocked(file));
      } catch (IOException | RuntimeException e) {
        System.clearProperty(claim);
        throw e;
      }
    } catch (IOException e) {
      throw Failures.cannot("lock", file, e);
    }
  }

  /** The same for every path to the directory: links, bind mounts and renames. */
  private static Object identity(Path directory) throws IOException {
    Object inode = Files.readAttributes(directory, BasicFileAttributes.class).fileKey();
    return inode != null ? inode : directory.toRealPath();
  }

  private static FileChannel openLocked(Path file) throws IOException {
    var channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    try {
      if (channel.tryLock() == null) {
        throw new StoreLockedException(file, "another process");
      }
      return channel;
    } catch (IOException | RuntimeException e) {
      channel.close();
      throw e;
    }
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      throw Failures.cannot("unlock", file, e);
    } finally {
      System.clearProperty(claim);
    }
  }
}
