package dev.varve.testkit;

import static java.util.Objects.requireNonNull;

import dev.varve.disk.Disk;
import dev.varve.disk.ReadableFile;
import dev.varve.disk.WritableFile;
import dev.varve.error.DiskFullException;
import dev.varve.error.StoreLockedException;
import dev.varve.error.VarveException;
import dev.varve.testkit.Operation.Fate;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A disk in memory that can lose power, lose its process, or fail any call. Paths are absolute.
 *
 * <p>A crash does not stop this disk. It yields another with what would have been left, so one run
 * of a workload can be crashed at every one of its operations.
 */
public final class SimulatedDisk implements Disk {
  /** The rules by which file systems differ. */
  public enum FileSystem {
    /** Changes to names are durable once their directory is synced, and independent until then. */
    POSIX,
    /**
     * A directory cannot be synced. Changes to names go through a journal, in order, and the sync
     * of any file commits that journal.
     */
    NO_DIRECTORY_SYNC,
    /**
     * No directory sync either. A file that is open cannot be deleted, renamed or replaced, and two
     * renames in five are refused, as when a virus scanner has the file.
     */
    WINDOWS
  }

  private final FileSystem fileSystem;
  private final Names names;
  private final List<Path> openFiles = new ArrayList<>();
  private Runnable beforeOperation = () -> {};
  private int renames;
  private final List<Held> locks = new ArrayList<>();
  private Function<Operation, Fate> fates = operation -> Fate.SUCCEED;

  private long bytesRead;
  private long capacity = UNLIMITED;

  public SimulatedDisk() {
    this(FileSystem.POSIX);
  }

  public SimulatedDisk(FileSystem fileSystem) {
    this(fileSystem, new Names());
  }

  private SimulatedDisk(FileSystem fileSystem, Names names) {
    this.fileSystem = fileSystem;
    this.names = names;
  }

  /**
   * Runs {@code action} before each operation with no lock held, so it may let other threads run.
   */
  public void beforeEachOperation(Runnable action) {
    beforeOperation = action;
  }

  /** Asks {@code decider} before each operation. It may also look at, or crash, this disk. */
  public synchronized void decideBy(Function<Operation, Fate> decider) {
    fates = decider;
  }

  /** Tells {@code observer} before each operation, and lets all succeed. */
  public void observe(Consumer<Operation> observer) {
    decideBy(
        operation -> {
          observer.accept(operation);
          return Fate.SUCCEED;
        });
  }

  public synchronized SimulatedDisk afterPowerLoss(Random random) {
    return new SimulatedDisk(
        fileSystem, names.afterPowerLoss(random, fileSystem != FileSystem.POSIX));
  }

  /** Everything is still there, and what was unsynced is still at risk. */
  public synchronized SimulatedDisk afterKill() {
    return new SimulatedDisk(fileSystem, names.copy());
  }

  public synchronized byte[] contents(Path file) {
    return existing(file).contents();
  }

  /** Replaces a file behind the store's back. */
  public synchronized void overwrite(Path file, byte[] contents) {
    names.change(null, file, Inode.durable(contents));
    names.sync(requireNonNull(file.getParent()));
    if (fileSystem != FileSystem.POSIX) {
      names.syncAll();
    }
  }

  /** From now on the files together may have no more than this. */
  public synchronized void setCapacity(long bytes) {
    capacity = bytes;
  }

  @Override
  public synchronized long freeBytes(Path directory) {
    return capacity == UNLIMITED ? UNLIMITED : Math.max(0, capacity - names.bytes());
  }

  public synchronized long bytesRead() {
    return bytesRead;
  }

  /** The files and locks that are open. */
  public synchronized int openHandles() {
    return openFiles.size() + locks.size();
  }

  private void perform(Operation.Type type, Path path, Runnable effect) {
    perform(type, path, effect, () -> {});
  }

  private void perform(Operation.Type type, Path path, Runnable effect, Runnable partialEffect) {
    beforeOperation.run();
    performNow(type, path, effect, partialEffect);
  }

  private synchronized void performNow(
      Operation.Type type, Path path, Runnable effect, Runnable partialEffect) {
    Fate fate = fates.apply(new Operation(type, path));
    if (fate == Fate.OUT_OF_MEMORY) {
      throw new OutOfMemoryError("Java heap space (simulated)");
    }
    if (fate == Fate.SUCCEED || fate == Fate.LATE_ERROR) {
      effect.run();
    } else if (fate == Fate.NO_SPACE || (fate == Fate.IO_ERROR && type == Operation.Type.SYNC)) {
      partialEffect.run();
    }
    if (fate != Fate.SUCCEED && fate != Fate.SKIP) {
      String reason = fate == Fate.NO_SPACE ? "No space left on device" : "Input/output error";
      String message = "cannot " + type + " " + path + ": " + reason + " (simulated)";
      throw fate == Fate.NO_SPACE
          ? new DiskFullException(message, new IOException(reason))
          : new VarveException(message, new IOException(reason));
    }
  }

  private void checkNotInUse(Path file) {
    if (fileSystem == FileSystem.WINDOWS && openFiles.contains(file)) {
      throw new AssertionError("Windows cannot delete, rename or replace " + file + ": it is open");
    }
  }

  private synchronized Handle newHandle(Path path, boolean writing) {
    return new Handle(path, writing);
  }

  private Inode existing(Path path) {
    Inode inode = names.get(path);
    if (inode == null) {
      throw new VarveException("cannot open " + path + ": no such file or directory");
    }
    return inode;
  }

  private void add(Path path, Inode inode) {
    existing(requireNonNull(path.getParent()));
    if (names.get(path) == null) {
      names.change(null, path, inode);
    }
  }

  @Override
  public WritableFile create(Path file) {
    perform(
        Operation.Type.CREATE,
        file,
        () -> {
          Optional.ofNullable(names.get(file)).ifPresent(Inode::truncate);
          add(file, new Inode());
        });
    return newHandle(file, true);
  }

  @Override
  public WritableFile openToAppend(Path file) {
    perform(Operation.Type.OPEN, file, () -> {});
    return newHandle(file, true);
  }

  @Override
  public ReadableFile open(Path file, boolean map) {
    perform(Operation.Type.OPEN, file, () -> {});
    return newHandle(file, false);
  }

  @Override
  public ReadableFile openPinned(Path file, boolean map) {
    perform(Operation.Type.OPEN, file, () -> {});
    Handle handle = newHandle(file, false);
    handle.pinned = true;
    return handle;
  }

  @Override
  public synchronized boolean exists(Path path) {
    return names.get(path) != null;
  }

  @Override
  public synchronized boolean isFile(Path path) {
    return exists(path) && !Names.DIRECTORY.equals(names.get(path));
  }

  @Override
  public boolean canWrite(Path directory) {
    return true;
  }

  @Override
  public List<String> list(Path directory) {
    perform(Operation.Type.LIST, directory, () -> existing(directory));
    synchronized (this) {
      return names.list(directory);
    }
  }

  @Override
  public void createDirectory(Path directory) {
    perform(Operation.Type.CREATE_DIRECTORY, directory, () -> add(directory, Names.DIRECTORY));
  }

  @Override
  public void rename(Path source, Path target) {
    perform(
        Operation.Type.RENAME,
        target,
        () -> {
          checkNotInUse(source);
          checkNotInUse(target);
          if (fileSystem == FileSystem.WINDOWS && ++renames % 5 >= 3) {
            throw new VarveException("cannot replace " + target + ": access is denied (simulated)");
          }
          names.change(source, target, existing(source));
        });
  }

  @Override
  public void delete(Path file) {
    perform(
        Operation.Type.DELETE,
        file,
        () -> {
          checkNotInUse(file);
          Optional.ofNullable(names.get(file)).ifPresent(old -> names.change(file, null, old));
        });
  }

  @Override
  public void syncDirectory(Path directory) {
    if (fileSystem == FileSystem.POSIX) {
      perform(Operation.Type.SYNC_DIRECTORY, directory, () -> names.sync(directory));
    }
  }

  @Override
  public boolean link(Path existing, Path name) {
    if (!name.getName(0).equals(existing.getName(0))) {
      return false; // Each top-level directory stands for a file system.
    }
    perform(Operation.Type.CREATE, name, () -> add(name, existing(existing)));
    return true;
  }

  @Override
  public Lock lock(Path file, boolean shared) {
    perform(Operation.Type.LOCK, file, () -> add(file, shared ? existing(file) : new Inode()));
    return takeLock(file, shared);
  }

  private synchronized Lock takeLock(Path file, boolean shared) {
    if (locks.contains(new Held(file, false))
        || (!shared && locks.contains(new Held(file, true)))) {
      throw new StoreLockedException(file, "this process");
    }
    locks.add(new Held(file, shared));
    return () -> unlock(new Held(file, shared));
  }

  private synchronized void unlock(Held lock) {
    locks.remove(lock);
  }

  private record Held(Path file, boolean shared) {}

  private final class Handle implements WritableFile, ReadableFile {
    private final Path path;
    private final Inode inode;
    private final int size;
    private final boolean writing;
    private boolean closed;
    private boolean pinned;

    Handle(Path path, boolean writing) {
      this.path = path;
      this.inode = existing(path);
      this.size = inode.length();
      this.writing = writing;
      openFiles.add(path);
    }

    @Override
    public void append(byte[] bytes, int from, int length) {
      checkOpen();
      perform(
          Operation.Type.APPEND,
          path,
          () -> {
            int fits = (int) Math.min(length, freeBytes(path));
            inode.append(bytes, from, fits);
            if (fits < length) {
              throw new DiskFullException(
                  "cannot write " + path + ": No space left on device (simulated)", null);
            }
          },
          () -> inode.append(bytes, from, length / 2));
    }

    @Override
    public void overwrite(int offset, byte[] bytes) {
      checkOpen();
      perform(Operation.Type.OVERWRITE, path, () -> inode.overwrite(offset, bytes));
    }

    @Override
    public void sync() {
      checkOpen();
      Runnable effect =
          () -> {
            inode.sync();
            if (fileSystem != FileSystem.POSIX) {
              names.syncAll();
            }
          };
      perform(Operation.Type.SYNC, path, effect, inode::failSync);
    }

    @Override
    public Path path() {
      return path;
    }

    @Override
    public long size() {
      return size;
    }

    @Override
    public boolean isMapped() {
      return false;
    }

    @Override
    public void read(long offset, byte[] target, int at, int length) {
      checkOpen();
      if (offset < 0 || offset + length > size || !(pinned || exists(path))) {
        throw new AssertionError("a read outside " + path + ", or after its deletion");
      }
      perform(
          Operation.Type.READ,
          path,
          () -> {
            inode.read((int) offset, target, at, length);
            bytesRead += length;
          });
    }

    /** With a real mapping this would kill the JVM. */
    private void checkOpen() {
      if (closed) {
        throw new AssertionError(path + " is used after it was closed");
      }
    }

    @Override
    public void close() {
      synchronized (SimulatedDisk.this) {
        if (!closed) {
          closed = true;
          openFiles.remove(path);
          if (writing) {
            performNow(Operation.Type.CLOSE, path, () -> {}, () -> {});
          }
        }
      }
    }
  }
}
