package dev.varve.disk;

import java.io.File;
import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;

/** The real file system. All instances share the budgets for descriptors and for mappings. */
public final class LocalDisk implements Disk {
  static final boolean WINDOWS = File.separatorChar == '\\';
  static final boolean LINUX = "Linux".equals(System.getProperty("os.name"));

  public LocalDisk() {}

  /**
   * How many more bytes the JVM's stores can map and still expect to find in memory: half of what
   * the machine or container has beyond the heap, less what is mapped already. Never negative. This
   * is advice, which {@link #open} does not enforce.
   */
  public static long mappableBytes() {
    return Math.max(0, MappingBudget.spareMemoryBytes());
  }

  @Override
  public WritableFile create(Path file) {
    return LocalWritableFile.open(file, true);
  }

  @Override
  public WritableFile createLog(Path file, boolean syncsEveryAppend) {
    LocalWritableFile created = LocalWritableFile.open(file, true);
    // After each sync, the next write through a mapping would take a page fault.
    return LINUX
        ? new PaddedLogFile(file, created, !syncsEveryAppend && Mapping.isSupported())
        : created;
  }

  @Override
  public WritableFile openToAppend(Path file) {
    return LocalWritableFile.open(file, false);
  }

  @Override
  public ReadableFile open(Path file, boolean map) {
    try {
      long size = Files.size(file);
      ReadableFile mapped = map ? MappedFile.tryOpen(file, size, false) : null;
      return mapped != null ? mapped : new PositionalFile(file, size);
    } catch (IOException e) {
      throw Failures.cannot("open", file, e);
    }
  }

  /** A mapping keeps a file as a descriptor does, and a process may have far more of those. */
  @Override
  public ReadableFile openPinned(Path file, boolean map) {
    try {
      ReadableFile mapped =
          map || !PinnedFile.isWithinBudget()
              ? MappedFile.tryOpen(file, Files.size(file), true)
              : null;
      return mapped != null ? mapped : new PinnedFile(file);
    } catch (IOException e) {
      throw Failures.cannot("open", file, e);
    }
  }

  /** Some file systems report 0 for everything. */
  @Override
  public long freeBytes(Path directory) {
    long free = directory.toFile().getUsableSpace();
    return free > 0 || directory.toFile().getTotalSpace() > 0
        ? Math.min(free, UNLIMITED)
        : UNLIMITED;
  }

  @Override
  public boolean exists(Path path) {
    return Files.exists(path);
  }

  @Override
  public boolean isFile(Path path) {
    return Files.isRegularFile(path);
  }

  @Override
  public boolean canWrite(Path directory) {
    return Files.isWritable(directory) && Files.isReadable(directory);
  }

  @Override
  @SuppressWarnings("StreamResourceLeak") // The check does not see through the lambda.
  public List<String> list(Path directory) {
    try (Stream<Path> entries = Descriptors.open(() -> Files.list(directory))) {
      return entries.map(entry -> String.valueOf(entry.getFileName())).sorted().toList();
    } catch (IOException e) {
      throw Failures.cannot("list", directory, e);
    }
  }

  @Override
  public void createDirectory(Path directory) {
    try {
      Files.createDirectory(directory);
    } catch (IOException e) {
      if (!Files.isDirectory(directory)) {
        throw Failures.cannot("create", directory, e);
      }
    }
  }

  @Override
  public void rename(Path source, Path target) {
    try {
      // REPLACE_EXISTING would unlink the target first, and a crash then would leave neither.
      Files.move(source, target, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw Failures.cannot("replace", target, e);
    }
  }

  @Override
  public void delete(Path file) {
    try {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      throw Failures.cannot("delete", file, e);
    }
  }

  @Override
  public void syncDirectory(Path directory) {
    if (WINDOWS) {
      return; // Windows cannot open a directory to sync it.
    }
    try (var channel =
        Descriptors.open(() -> AsynchronousFileChannel.open(directory, StandardOpenOption.READ))) {
      try {
        channel.force(true);
      } catch (IOException e) {
        // Some file systems, such as virtiofs and Ceph, cannot sync a directory at all.
        if (!Failures.isUnsupportedSync(e)) {
          throw e;
        }
      }
    } catch (IOException e) {
      throw Failures.cannot("sync", directory, e);
    }
  }

  @Override
  public boolean link(Path existing, Path name) {
    try {
      Files.createLink(name, existing);
      return true;
    } catch (IOException | UnsupportedOperationException e) {
      return false; // If the cause is more than the link, copying will meet it and say so.
    }
  }

  @Override
  public Lock lock(Path file, boolean shared) {
    return LockTable.acquire(file, shared);
  }
}
