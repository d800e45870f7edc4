package dev.varve.disk;

import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Reads through a descriptor that stays open, so the file may be deleted meanwhile. An interrupt
 * would close a channel for good, so this is a {@code RandomAccessFile}, which has one file
 * position and so serves one read at a time.
 */
final class PinnedFile implements ReadableFile {
  private static final long BUDGET = ProcessLimits.descriptors() / 4;
  private static final AtomicLong OPEN = new AtomicLong();

  /** The JDK reads into native memory first. */
  private static final int MAX_READ_BYTES = 256 << 10;

  private final Path path;
  private final RandomAccessFile file;
  private final long size;
  private boolean closed;

  PinnedFile(Path path) throws IOException {
    this.path = path;
    this.file = Descriptors.open(() -> new RandomAccessFile(path.toFile(), "r"));
    try {
      this.size = file.length();
    } catch (IOException e) {
      file.close();
      throw e;
    }
    OPEN.incrementAndGet();
  }

  /** Whether such files take less than a quarter of the process's descriptors. */
  static boolean isWithinBudget() {
    return OPEN.get() < BUDGET;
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
  public synchronized void read(long offset, byte[] target, int at, int length) {
    try {
      file.seek(offset);
      for (int done = 0; done < length; done += MAX_READ_BYTES) {
        file.readFully(target, at + done, Math.min(length - done, MAX_READ_BYTES));
      }
    } catch (EOFException e) {
      throw Failures.cutShort(path, offset);
    } catch (IOException e) {
      throw Failures.cannot("read offset " + offset + " of", path, e);
    }
  }

  @Override
  public synchronized void close() {
    try {
      OPEN.addAndGet(closed ? 0 : -1);
      closed = true;
      file.close();
    } catch (IOException e) {
      throw Failures.cannot("close", path, e);
    }
  }
}
