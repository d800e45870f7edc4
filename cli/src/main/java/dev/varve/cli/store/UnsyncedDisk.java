package dev.varve.cli.store;

import dev.varve.disk.ForwardingDisk;
import dev.varve.disk.LocalDisk;
import dev.varve.disk.WritableFile;
import java.nio.file.Path;

/**
 * The real file system without its syncs, which a store that ends with the program need not wait
 * for.
 */
final class UnsyncedDisk extends ForwardingDisk {
  UnsyncedDisk() {
    super(new LocalDisk());
  }

  @Override
  public WritableFile create(Path path) {
    return withoutSync(super.create(path));
  }

  @Override
  public WritableFile openToAppend(Path path) {
    return withoutSync(super.openToAppend(path));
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
}
