package dev.varve.disk;

import dev.varve.error.VarveException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The files of one directory, kept in the heap. Nothing is durable, so a sync does nothing. */
public final class MemoryDisk implements Disk {
  private final Path directory;
  private final Map<Path, Contents> files = new ConcurrentHashMap<>();

  /** Starts with this directory, empty. */
  public MemoryDisk(Path directory) {
    this.directory = directory;
  }

  @Override
  public WritableFile create(Path file) {
    files.put(file, new Contents());
    return openToAppend(file);
  }

  @Override
  public WritableFile openToAppend(Path file) {
    return contentsOf(file);
  }

  @Override
  public ReadableFile open(Path file, boolean map) {
    return contentsOf(file).open(file);
  }

  private Contents contentsOf(Path file) {
    Contents contents = files.get(file);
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

  /** In pages, since one large array would be copied to grow, and waste much of a heap region. */
  private static final class Contents implements WritableFile {
    private static final int PAGE_BYTES = 16 << 10;

    private final List<byte[]> pages = new ArrayList<>();
    private long size;

    @Override
    public synchronized void append(byte[] bytes, int from, int length) {
      while ((long) pages.size() * PAGE_BYTES < size + length) {
        pages.add(new byte[PAGE_BYTES]);
      }
      write(size, bytes, from, length);
      size += length;
    }

    @Override
    public synchronized void overwrite(int offset, byte[] bytes) {
      write(offset, bytes, 0, bytes.length);
    }

    private void write(long offset, byte[] bytes, int from, int length) {
      for (int done = 0, count; done < length; done += count) {
        int at = (int) ((offset + done) % PAGE_BYTES);
        count = Math.min(length - done, PAGE_BYTES - at);
        System.arraycopy(
            bytes, from + done, pages.get((int) ((offset + done) / PAGE_BYTES)), at, count);
      }
    }

    synchronized ReadableFile open(Path path) {
      return new MemoryFile(path, List.copyOf(pages), size);
    }

    @Override
    public void sync() {}

    @Override
    public void close() {}
  }
}
