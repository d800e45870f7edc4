package dev.varve.disk;

import static java.util.Objects.requireNonNull;

import dev.varve.error.StoreLockedException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;

/**
 * An operating-system lock on a file, with a claim inside the JVM in front of it.
 *
 * <p>Closing any descriptor of a file drops the whole process's lock on it, so a second opener in
 * this JVM must not touch the file: it is refused first, or if both only read, joins the first
 * one's lock. The claim is a system property, which unlike a static field is also seen by a copy of
 * Varve in another class loader.
 */
final class LocalLock {
  private static final Map<String, LocalLock> SHARED = new HashMap<>();

  private final Path file;
  private final String claim;
  private final FileChannel channel;
  private int holders;

  private LocalLock(Path file, String claim, FileChannel channel) {
    this.file = file;
    this.claim = claim;
    this.channel = channel;
  }

  static synchronized Disk.Lock acquire(Path file, boolean shared) {
    try {
      String claim =
          "dev.varve.lock." + identity(requireNonNull(file.toAbsolutePath().getParent()));
      LocalLock lock =
          shared && SHARED.containsKey(claim) ? SHARED.get(claim) : take(file, claim, shared);
      if (shared) {
        SHARED.put(claim, lock);
      }
      lock.holders++;
      return () -> release(lock);
    } catch (IOException e) {
      throw Failures.cannot("lock", file, e);
    }
  }

  private static LocalLock take(Path file, String claim, boolean shared) throws IOException {
    if (System.getProperties().putIfAbsent(claim, file.toString()) != null) {
      throw new StoreLockedException(file, "this process");
    }
    try {
      return new LocalLock(file, claim, openLocked(file, shared));
    } catch (IOException | RuntimeException e) {
      System.clearProperty(claim);
      throw e;
    }
  }

  /** The same for every path to the directory: links, bind mounts and renames. */
  private static Object identity(Path directory) throws IOException {
    Object inode = Files.readAttributes(directory, BasicFileAttributes.class).fileKey();
    return inode != null ? inode : directory.toRealPath();
  }

  private static FileChannel openLocked(Path file, boolean shared) throws IOException {
    var channel =
        shared
            ? FileChannel.open(file, StandardOpenOption.READ)
            : FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    try {
      if (channel.tryLock(0, Long.MAX_VALUE, shared) == null) {
        throw new StoreLockedException(file, "another process");
      }
      return channel;
    } catch (IOException | RuntimeException e) {
      channel.close();
      throw e;
    }
  }

  private static synchronized void release(LocalLock lock) {
    if (--lock.holders > 0) {
      return;
    }
    SHARED.remove(lock.claim);
    try {
      lock.channel.close();
    } catch (IOException e) {
      throw Failures.cannot("unlock", lock.file, e);
    } finally {
      System.clearProperty(lock.claim);
    }
  }
}
