package dev.varve.disk;

import static java.util.Objects.requireNonNull;

import dev.varve.error.StoreLockedException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The directories that this JVM has locked, and the thread that renews their {@link LockFile}s.
 *
 * <p>Closing any descriptor of a file drops the whole process's POSIX locks on it. So a second
 * opener in this JVM must not touch the lock file: it is refused here first, or, if both only read,
 * it shares the first one's lock.
 *
 * <p>That opener may be a copy of Varve in another class loader. It would not see a static field,
 * and a system property is lost when the application calls {@code System.setProperties}. Every copy
 * does see the JVM's threads, so the table is its own thread: a copy finds it by name and calls it
 * through an interface of the JDK. The name, {@link #MUTEX} and the contract of {@link #apply} must
 * therefore stay the same in every version.
 *
 * <p>Each class loader has at most one table, which lives from its first lock to its last unlock.
 * Tables change only under {@link #MUTEX}. Renewal does not take it, so a slow open delays none.
 */
final class LockTable extends Thread implements BiFunction<String, Boolean, @Nullable Closeable> {
  private static final String THREAD_NAME = "varve-lock";

  /** A string literal is the same object in every class loader. */
  private static final Object MUTEX = "the mutex of Varve's lock tables";

  private static @Nullable LockTable current;

  private final Map<String, LockFile> locks = new ConcurrentHashMap<>();
  private final Map<String, Integer> holders = new ConcurrentHashMap<>();
  private volatile boolean finished;

  private LockTable() {
    super(null, null, THREAD_NAME, 0, false);
    setDaemon(true);
    setContextClassLoader(null); // The thread may outlive the application that started it.
  }

  static Disk.Lock acquire(Path file, boolean shared) {
    Closeable hold;
    try {
      String directoryId = identity(requireNonNull(file.toAbsolutePath().getParent()));
      synchronized (MUTEX) {
        hold = shareOrTake(file, directoryId, shared);
      }
    } catch (OverlappingFileLockException e) {
      throw new StoreLockedException(file, "this process");
    } catch (IOException e) {
      throw Failures.cannot("lock", file, e);
    }
    var closed = new AtomicBoolean();
    return () -> {
      try {
        if (!closed.getAndSet(true)) {
          hold.close();
        }
      } catch (IOException e) {
        throw Failures.cannot("unlock", file, e);
      }
    };
  }

  /** The same for every path to the directory: links, bind mounts and renames. */
  private static String identity(Path directory) throws IOException {
    Object inode = Files.readAttributes(directory, BasicFileAttributes.class).fileKey();
    return String.valueOf(inode != null ? inode : directory.toRealPath());
  }

  @SuppressWarnings("try") // The resource is only there to be closed.
  private static Closeable shareOrTake(Path file, String directoryId, boolean shared)
      throws IOException {
    for (var table : tablesOfAllClassLoaders()) {
      Closeable hold = table.apply(directoryId, shared);
      if (hold != null) {
        return hold;
      }
    }
    LockFile lock = LockFile.acquire(file, directoryId, shared);
    try {
      if (current == null) {
        var table = new LockTable();
        table.start();
        current = table;
      }
      current.locks.put(directoryId, lock);
      return current.addHolder(directoryId);
    } catch (RuntimeException | Error e) {
      try (lock) {
        throw e;
      }
    }
  }

  @SuppressWarnings("unchecked") // The name vouches for the type.
  private static List<BiFunction<String, Boolean, @Nullable Closeable>> tablesOfAllClassLoaders() {
    ThreadGroup root = requireNonNull(Thread.currentThread().getThreadGroup());
    while (root.getParent() != null) {
      root = root.getParent();
    }
    Thread[] threads = new Thread[64];
    while (root.enumerate(threads) == threads.length) {
      threads = new Thread[2 * threads.length];
    }
    return Arrays.stream(threads)
        .filter(thread -> thread instanceof BiFunction && thread.getName().equals(THREAD_NAME))
        .map(thread -> (BiFunction<String, Boolean, @Nullable Closeable>) thread)
        .toList();
  }

  /**
   * Shares this table's lock on the directory, or returns null if it has none. The caller holds
   * {@link #MUTEX}, and closes the result once.
   *
   * @throws OverlappingFileLockException if the holder or the caller is a writer
   */
  @Override
  public @Nullable Closeable apply(String directoryId, Boolean shared) {
    LockFile lock = locks.get(directoryId);
    if (lock == null) {
      return null;
    } else if (!shared || !lock.isShared()) {
      throw new OverlappingFileLockException();
    }
    return addHolder(directoryId);
  }

  private Closeable addHolder(String directoryId) {
    holders.merge(directoryId, 1, Integer::sum);
    return () -> removeHolder(directoryId);
  }

  private void removeHolder(String directoryId) throws IOException {
    synchronized (MUTEX) {
      if (holders.merge(directoryId, -1, Integer::sum) > 0) {
        return;
      }
      holders.remove(directoryId);
      try {
        requireNonNull(locks.remove(directoryId)).close();
      } finally {
        if (locks.isEmpty()) {
          current = null;
          finish();
        }
      }
    }
  }

  private void finish() {
    finished = true;
    LockSupport.unpark(this);
    boolean interrupted = false;
    while (isAlive()) {
      try {
        join();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void run() {
    while (!finished) {
      try {
        Thread.interrupted(); // An interrupt that stayed set would turn this into a busy loop.
        LockSupport.parkNanos(LockFile.RENEWAL_NANOS);
        locks.values().forEach(LockFile::renew);
      } catch (RuntimeException | Error e) {
        // The table is found only while its thread lives, so it must outlast a full heap.
      }
    }
  }
}
