package dev.varve.cli.store;

import dev.varve.disk.Disk;
import dev.varve.disk.LocalDisk;
import dev.varve.disk.ReadableFile;
import dev.varve.disk.WritableFile;
import java.nio.file.Path;
import java.util.List;

/**
 * The real file system without its syncs, which a store that ends with the program need not wait
 * for.
 */
final class UnsyncedDisk implements Disk {
  private final Disk real = new LocalDisk();

  @Override
  public WritableFile create(Path path) {
    return withoutSync(real.create(path));
  }

  @Override
  public WritableFile openToAppend(Path path) {
    return withoutSync(real.openToAppend(path));
  }

  private static WritableFile withoutSync(WritableFile file) {
    return new WritableFile() {
      @Override
      public void append(byte[] bytes, int from, int length) {
        file.append(bytes, from, length);
      }

      @Override
      public void overwrite(int offset, byte[] bytes) {
        file.overwrite(offset, bytes);
      }

      @Override
      public void sync() {}

      @Override
      public void close() {
        file.close();
      }
    };
  }

  @Override
  public void syncDirectory(Path directory) {}

  @Override
  public ReadableFile open(Path file, boolean map) {
    return real.open(file, map);
  }

  @Override
  public boolean exists(Path path) {
    return real.exists(path);
  }

  @Override
  public boolean isFile(Path path) {
    return real.isFile(path);
  }

  @Override
  public boolean canWrite(Path directory) {
    return real.canWrite(directory);
  }

  @Override
  public List<String> list(Path directory) {
    return real.list(directory);
  }

  @Override
  public void createDirectory(Path directory) {
    real.createDirectory(directory);
  }

  @Override
  public void rename(Path source, Path target) {
    real.rename(source, target);
  }

  @Override
  public void delete(Path file) {
    real.delete(file);
  }

  @Override
  public boolean link(Path existing, Path name) {
    return real.link(existing, name);
  }

  @Override
  public Lock lock(Path file, boolean shared) {
    return real.lock(file, shared);
  }
}
