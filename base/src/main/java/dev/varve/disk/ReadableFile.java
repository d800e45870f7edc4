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

  /**
   * Prefetches the byte at this offset if it is mapped. The result has no meaning, and a fault
   * comes as {@link #raiseLateFault} says.
   */
  default int touch(long offset) {
    return 0;
  }

  /**
   * If a mapped file is cut short or its device fails, Java 17 lets the read return rubbish, and
   * throws {@link InternalError} at some later point. So check the bytes within a block that
   * catches that error, and call this there if they are wrong: it makes the error come now.
   */
  static void raiseLateFault() {
    Mapping.raiseLateFault();
  }

  /**
   * This file as one that leaves its mapping aside while its pages are not in memory. The result
   * owns this one.
   */
  default ReadableFile adaptive() {
    return this;
  }

  /** The caller must know that no read is running or will start: a mapping is gone at once. */
  @Override
  void close();
}
