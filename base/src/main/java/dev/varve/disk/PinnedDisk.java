package dev.varve.disk;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/**
 * A disk on which chosen files stay as they were when they were pinned, whatever another process
 * does to their names. That lets a reader work beside a writer without any coordination, because
 * the operating system keeps a deleted file for as long as it is open. One thread at a time pins.
 */
public final class PinnedDisk extends ForwardingDisk implements AutoCloseable {
  private final Map<Path, ReadableFile> pinned = new ConcurrentHashMap<>();

  private final Path directory;

  /** It changes nothing in this directory. */
  public PinnedDisk(Disk disk, Path directory) {
    super(disk);
    this.directory = directory;
  }

  /** A file of the directory is the writer's to delete, so it is only let go of. */
  @Override
  public void delete(Path file) {
    if (directory.resolve(file.getFileName()).equals(file)) {
      unpin(file::equals);
    } else {
      super.delete(file);
    }
  }

  /** Keeps the file at its present size, unless it is pinned already. */
  public void pin(Path file, boolean map, boolean adaptive) {
    if (!pinned.containsKey(file)) {
      ReadableFile opened = openPinned(file, map);
      pinned.put(file, adaptive ? opened.adaptive() : opened);
    }
  }

  /** For a small file that is overwritten in place: keeps a copy of what it holds now. */
  public void pinContents(Path file) {
    unpin(file::equals);
    try (ReadableFile opened = openPinned(file, false)) {
      pinned.put(
          file,
          new MemoryFile(
              file,
              List.of(opened.read(0, (int) Math.min(opened.size(), Integer.MAX_VALUE - 8))),
              opened.size()));
    }
  }

  public void unpin(Predicate<Path> unwanted) {
    List.copyOf(pinned.keySet()).stream()
        .filter(unwanted)
        .map(pinned::remove)
        .filter(Objects::nonNull)
        .forEach(file -> Failures.warnOnly(file::close));
  }

  @Override
  public boolean exists(Path path) {
    return pinned.containsKey(path) || super.exists(path);
  }

  @Override
  public ReadableFile open(Path file, boolean map) {
    ReadableFile shared = pinned.get(file);
    return shared == null ? super.open(file, map) : new Borrowed(shared);
  }

  /**
   * The name may be another file's by now, as after a restore. The ends of two files differ, since
   * they hold checksums.
   */
  @Override
  public boolean link(Path existing, Path name) {
    ReadableFile kept = pinned.get(existing);
    boolean linked = super.link(existing, name);
    if (!linked || kept == null) {
      return linked;
    }
    int tail = (int) Math.min(kept.size(), 4096);
    try (ReadableFile found = super.open(name, false)) {
      if (found.size() == kept.size()
          && Arrays.equals(
              found.read(found.size() - tail, tail), kept.read(kept.size() - tail, tail))) {
        return true;
      }
    }
    delete(name);
    return false;
  }

  /** Closing it leaves the file pinned. */
  private record Borrowed(ReadableFile file) implements ReadableFile {
    @Override
    public Path path() {
      return file.path();
    }

    @Override
    public long size() {
      return file.size();
    }

    @Override
    public boolean isMapped() {
      return file.isMapped();
    }

    @Override
    public void read(long offset, byte[] target, int at, int length) {
      file.read(offset, target, at, length);
    }

    @Override
    public void close() {}
  }

  /** No read may be running, or follow. */
  @Override
  public void close() {
    unpin(file -> true);
  }
}
