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
 * A log on Linux that is padded ahead with {@link Disk#LOG_PADDING}, so that small records
 * overwrite bytes which the file has already. That makes two things cheaper.
 *
 * <ul>
 *   <li>A sync need not wait for the file system's journal, since the file has not grown.
 *   <li>A record can be copied into a memory mapping, which saves a system call. The mapping is the
 *       page cache itself, so the record survives the death of the process just as a written one
 *       does, and a sync covers it. A full disk shows as a failed write of padding, and not as a
 *       fault in the mapping.
 * </ul>
 */
final class PaddedLogFile implements WritableFile {
  /** For a longer record these savings are a small part of the cost. */
  private static final int SMALL_BYTES = 4096;

  /** A short log is not worth a mapping. */
  private static final int SMALL_IN_A_ROW = 2048;

  private static final int WINDOW_BYTES = 1 << 20;

  private static final int PAGE_BYTES = 4096;

  /**
   * Linux caches a large write as one unit, a folio, which is cheaper to write and to map than its
   * pages are. But after one store through a mapping, a sync writes the whole folio. So padding is
   * written in bulk only while nobody syncs, and otherwise a page at a time.
   */
  private static final int BULK_BYTES = 256 << 10;

  private static final byte[] PADDING = new byte[BULK_BYTES];

  static {
    Arrays.fill(PADDING, Disk.LOG_PADDING);
  }

  private final Path path;
  private final LocalWritableFile file;
  private long length;
  private long paddedLength;
  private long smallInARow;
  private boolean mayMap;
  private boolean mayPad = true;
  private @Nullable Mapping window;
  private long windowStart;

  /** Where the last padding in bulk ends. */
  private long bulkEnd;

  /** Set by a sync, which may be another thread's. Padding clears it. */
  private volatile boolean synced = true;

  PaddedLogFile(Path path, LocalWritableFile file, boolean mayMap) {
    this.mayMap = mayMap;
    this.path = path;
    this.file = file;
  }

  @Override
  public void append(byte[] bytes, int from, int count) {
    boolean small = count >= Long.BYTES && count <= SMALL_BYTES;
    smallInARow = small ? smallInARow + 1 : 0;
    boolean syncsWholeFolios = length < bulkEnd && synced;
    if (window != null && (!small || length + count > paddedLength || syncsWholeFolios)) {
      unmap();
      file.seek(length);
    }
    if (window == null && mayMap && smallInARow >= SMALL_IN_A_ROW && !syncsWholeFolios) {
      mapNextWindow();
    }
    if (window != null) {
      copy(window, bytes, from, count);
    } else {
      if (length + count > paddedLength && smallInARow > 1) {
        // By an eighth, so that a short log has little or none.
        padTo((length + Math.min(length / 8, WINDOW_BYTES)) & -PAGE_BYTES, PAGE_BYTES);
      }
      file.append(bytes, from, count);
    }
    length += count;
  }

  /** Leaves the file's position after the last record. */
  private void padTo(long end, int unit) {
    paddedLength = Math.max(paddedLength, length);
    if (mayPad && paddedLength < end) {
      try {
        file.seek(paddedLength);
        while (paddedLength < end) {
          int count = (int) (unit - paddedLength % unit);
          file.append(PADDING, 0, count);
          paddedLength += count;
        }
      } catch (VarveException e) {
        mayPad = false; // If the cause is more than the padding, the records will meet it.
        mayMap = false;
      }
      file.seek(length);
    }
  }

  private void mapNextWindow() {
    long end = (length + SMALL_BYTES + WINDOW_BYTES) & -WINDOW_BYTES;
    boolean inBulk = !synced;
    synced = false;
    bulkEnd = inBulk ? end : bulkEnd;
    padTo(end, inBulk ? BULK_BYTES : PAGE_BYTES);
    try {
      windowStart = length;
      window = mayMap ? Mapping.of(path, true, length, paddedLength - length) : null;
    } catch (IOException | UnsupportedOperationException e) {
      mayMap = false; // This log goes on with writes.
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
      Mapping.raiseLateFault();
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
    synced = true;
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
