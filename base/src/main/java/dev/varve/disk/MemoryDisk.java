package dev.varve.disk;

import dev.varve.base.ByteWriter;
import dev.varve.error.VarveException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The files of one directory, kept in the heap. Nothing is durable, so a sync does nothing. */
public final class MemoryDisk implements Disk {
  private final Path directory;
  private final Map<Path, ByteWriter> files = new ConcurrentHashMap<>();

  /** Starts with this directory, empty. */
  public MemoryDisk(Path directory) {
    this.directory = directory;
  }

  @Override
  public WritableFile create(Path file) {
    files.put(file, new ByteWriter(0));
    return openToAppend(file);
  }

  @Override
  public WritableFile openToAppend(Path file) {
    ByteWriter contents = contentsOf(file);
    return new WritableFile() {
      @Override
      public void append(byte[] bytes, int from, int length) {
        synchronized (contents) {
          contents.put(bytes, from, length);
        }
      }

      @Override
      public void overwrite(int offset, byte[] bytes) {
        synchronized (contents) {
          System.arraycopy(bytes, 0, contents.array(), offset, bytes.length);
        }
      }

      @Override
      public void sync() {}

      @Override
      public void close() {}
    };
  }

  @Override
  public ReadableFile open(Path file, boolean map) {
    ByteWriter contents = contentsOf(file);
    synchronized (contents) {
      return new MemoryFile(file, contents.array(), contents.length());
    }
  }

  private ByteWriter contentsOf(Path file) {
    ByteWriter contents = files.get(file);
    if (contents == null) {
      throw new VarveException("there is no file " + file);
    }
    return contents;
  }

  /** The directory and those above it always exist. */
  @Override
  public boolean exists(Path path) {
    return isFile(path) || !directory.equals(path.getParent());
  }

  @Override
  public boolean isFile(Path path) {
    return files.containsKey(path);
  }

  @Override
  public boolean canWrite(Path path) {
    return true;
  }

  @Override
  public List<String> list(Path path) {
    return files.keySet().stream()
        .map(file -> String.valueOf(file.getFileName()))
        .sorted()
        .toList();
  }

  @Override
  public void createDirectory(Path path) {}

  @Override
  public void rename(Path source, Path target) {
    files.put(target, contentsOf(source));
    files.remove(source);
  }

  @Override
  public void delete(Path file) {
    files.remove(file);
  }

  @Override
  public void syncDirectory(Path path) {}

  @Override
  public boolean link(Path existing, Path name) {
    return false;
  }

  /** Only one store ever uses this disk, and its files go when it closes. */
  @Override
  public Lock lock(Path file, boolean shared) {
    return files::clear;
  }
}
