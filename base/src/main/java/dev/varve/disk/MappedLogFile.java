package dev.varve.disk;

import dev.varve.error.DiskFullException;
import dev.varve.error.VarveException;
import dev.varve.util.Bytes;
import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Appends small records by copying them into a memory mapping, which saves a system call for each.
 * The mapping is the page cache itself, so they survive the death of the process just as written
 * ones do, and a sync covers them. That holds on Linux.
 *
 * <p>The file is padded ahead with {@link Disk#LOG_PADDING} by ordinary writes, a window at a time.
 * So a full disk shows as a failed write, and not as a fault in the mapping.
 */
final class MappedLogFile implements WritableFile {
  /** For a longer record the system call is a small part of the cost. */
  private static final int SMALL_BYTES = 4096;

  /** A short log is not worth a window, and stays exactly as long as its records. */
  private static final int SMALL_IN_A_ROW = 2048;

  private static final int WINDOW_BYTES = 1 << 20;
  private static final int PADDING_BYTES = 256 << 10;
  private static final byte[] PADDING = new byte[PADDING_BYTES];

  static {
    Arrays.fill(PADDING, Disk.LOG_PADDING);
  }

  private final Path path;
  private final LocalWritableFile file;
  private long length;
  private long paddedLength;
  private long smallInARow;
  private boolean cannotMap;
  private @Nullable Mapping window;
  private long windowStart;

  MappedLogFile(Path path, LocalWritableFile file) {
    this.path = path;
    this.file = file;
  }

  @Override
  public void append(byte[] bytes, int from, int count) {
    boolean small = count >= Long.BYTES && count <= SMALL_BYTES;
    smallInARow = small ? smallInARow + 1 : 0;
    if (window != null && (!small || length + count > paddedLength)) {
      unmap();
    }
    if (window == null && !cannotMap && smallInARow >= SMALL_IN_A_ROW) {
      mapNextWindow();
    }
    if (window != null) {
      copy(window, bytes, from, count);
    } else {
      if (paddedLength > 0) {
        file.seek(length);
      }
      file.append(bytes, from, count);
    }
    length += count;
  }

  private void mapNextWindow() {
    long end = (length + SMALL_BYTES + WINDOW_BYTES) & -WINDOW_BYTES;
    try {
      paddedLength = Math.max(paddedLength, length);
      file.seek(paddedLength);
      while (paddedLength < end) {
        int count = (int) (PADDING_BYTES - paddedLength % PADDING_BYTES);
        file.append(PADDING, 0, count);
        paddedLength += count;
      }
      windowStart = length;
      window = Mapping.of(path, true, length, paddedLength - length);
    } catch (IOException | UnsupportedOperationException | VarveException e) {
      // This log goes on with writes. If the cause is more than the window, they will say so.
      cannotMap = true;
    }
  }

  /**
   * A fault can still come: the device fails, or a copy-on-write file system is full. It would kill
   * the JVM in a bulk copy, and JDK 17 skips a single store and throws later. So the record is
   * stored in single words and read back, or it could be acknowledged and not be there.
   */
  private void copy(Mapping mapping, byte[] bytes, int from, int count) {
    ByteBuffer target = mapping.buffer();
    int at = (int) (length - windowStart);
    int last = count - Long.BYTES;
    try {
      for (int i = 0; i < last; i += Long.BYTES) {
        target.putLong(at + i, Bytes.getLong(bytes, from + i));
      }
      target.putLong(at + last, Bytes.getLong(bytes, from + last));
      VarHandle.acquireFence(); // Or the compiler would take the loads from the stores.
      long difference = target.getLong(at + last) ^ Bytes.getLong(bytes, from + last);
      for (int i = 0; i < last; i += Long.BYTES) {
        difference |= target.getLong(at + i) ^ Bytes.getLong(bytes, from + i);
      }
      if (difference == 0) {
        return;
      }
      mapping.raiseLateFault();
    } catch (InternalError e) {
      // It says nothing more than the message below.
    }
    String message =
        "cannot write " + path + ": the disk is full or has failed, or the file was cut short";
    throw new LocalDisk().freeBytes(path) < WINDOW_BYTES
        ? new DiskFullException(message, null)
        : new VarveException(message);
  }

  private void unmap() {
    Mapping last = window;
    window = null;
    if (last != null) {
      last.unmap();
    }
  }

  @Override
  public void overwrite(int offset, byte[] bytes) {
    file.overwrite(offset, bytes);
  }

  @Override
  public void sync() {
    file.sync();
  }

  /** The padding stays, since a reader may have taken the file's size. */
  @Override
  public void close() {
    try (file) {
      unmap();
    }
  }
}
