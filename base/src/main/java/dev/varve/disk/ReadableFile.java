package dev.varve.disk;

import java.nio.file.Path;

/** A finished file, read by any number of threads. */
public interface ReadableFile extends AutoCloseable {
  Path path();

  /** The size when it was opened. */
  long size();

  /** Whether a read is a copy from memory, with no system call to spread over several blocks. */
  boolean isMapped();

  /** Reads exactly {@code length} bytes, or throws. */
  void read(long offset, byte[] target, int at, int length);

  default byte[] read(long offset, int length) {
    byte[] bytes = new byte[length];
    read(offset, bytes, 0, length);
    return bytes;
  }

  /** The caller must know that no read is running or will start: a mapping is gone at once. */
  @Override
  void close();
}
