package dev.varve.disk;

import java.nio.file.Path;
import java.util.Objects;

/** The first {@code size} bytes of an array, as a file. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record MemoryFile(Path path, byte[] bytes, long size) implements ReadableFile {
  @Override
  public boolean isMapped() {
    return true;
  }

  @Override
  public void read(long offset, byte[] target, int at, int length) {
    Objects.checkFromIndexSize(offset, length, size);
    System.arraycopy(bytes, (int) offset, target, at, length);
  }

  @Override
  public void close() {}
}
