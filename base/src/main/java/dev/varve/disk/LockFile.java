package dev.varve.disk;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.varve.error.StoreLockedException;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps other processes out of a directory, by operating-system locks on a file in it.
 *
 * <p>Those locks alone are not enough. If the application copies the file, closing its descriptor
 * drops them all without notice. There are three defences against that:
 *
 * <ol>
 *   <li>The holder renews its lock four times a second.
 *   <li>A writer records who it is in the file, and empties the file when it closes. An opener that
 *       gets the locks still gives up if that process is alive.
 *   <li>If the opener cannot see that process, as from another container, it keeps the locks for a
 *       second. A live writer then fails to renew, and answers by changing its record.
 * </ol>
 *
 * <p>The record is three lines: the {@link ProcessId}, the directory's identity, which tells a copy
 * of the directory from the original, and the number of answers. It is never synced, since it means
 * nothing after a loss of power. It goes through a {@code RandomAccessFile} because an interrupt
 * during a channel's read or write would close the file.
 */
final class LockFile implements Closeable {
  static final long RENEWAL_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
  private static final long ANSWER_WAIT_NANOS = 4 * RENEWAL_NANOS;
  private static final int MAX_RECORD_BYTES = 4096;

  /** Locked from open to close. It lies past the record, as Windows lets no one read such bytes. */
  private static final long MAIN_BYTE = MAX_RECORD_BYTES;

  /**
   * Java refuses to lock a byte that it believes is locked already, and unlocking it first would
   * leave a gap. So renewal alternates between this byte and the next, taking one before it
   * releases the other.
   */
  private static final long RENEWAL_BYTE = MAIN_BYTE + 1;

  /** Writers that did not answer. A dead process with a hundred stores costs only one wait. */
  private static final Set<ProcessId> SILENT = ConcurrentHashMap.newKeySet();

  private final RandomAccessFile file;
  private final boolean shared;
  private final ProcessId self;
  private final String directoryId;
  private @Nullable FileLock renewal;
  private long answers;
  private boolean recorded;
  private boolean closed;

  private LockFile(Path path, String directoryId, boolean shared) throws IOException {
    this.shared = shared;
    this.self = ProcessId.current();
    this.directoryId = directoryId;
    this.file = Descriptors.open(() -> new RandomAccessFile(path.toFile(), shared ? "r" : "rw"));
  }

  /** This JVM must not hold the lock already: see {@link LockTable}. */
  @SuppressWarnings("try") // The resource is only there to be closed.
  static LockFile acquire(Path path, String directoryId, boolean shared) throws IOException {
    var lock = new LockFile(path, directoryId, shared);
    try {
      if (!lock.tryLock()) {
        throw new StoreLockedException(path, "another process");
      }
    } catch (IOException | RuntimeException | Error e) {
      try (var opened = lock.file) {
        throw e;
      }
    }
    return lock;
  }

  private boolean tryLock() throws IOException {
    if (file.getChannel().tryLock(MAIN_BYTE, 1, shared) == null) {
      return false;
    }
    try (FileLock bothRenewalBytes = file.getChannel().tryLock(RENEWAL_BYTE, 2, shared)) {
      if (bothRenewalBytes == null || recordedWriterIsAlive()) {
        return false;
      }
    }
    renew();
    return true;
  }

  private boolean recordedWriterIsAlive() throws IOException {
    String record = readRecord();
    String[] lines = record.split("\n", -1);
    ProcessId writer = ProcessId.parse(lines[0]);
    if (writer == null
        || writer.equals(self)
        || lines.length < 3
        || !lines[1].equals(directoryId)) {
      return false;
    } else if (self.canSee(writer)) {
      return writer.isAlive();
    } else if (SILENT.contains(writer)) {
      return false;
    }
    Pause.nanos(ANSWER_WAIT_NANOS);
    if (!readRecord().equals(record)) {
      return true;
    }
    SILENT.add(writer);
    return false;
  }

  private String readRecord() throws IOException {
    byte[] bytes = new byte[MAX_RECORD_BYTES];
    file.seek(0);
    return new String(bytes, 0, Math.max(0, file.read(bytes)), ISO_8859_1);
  }

  boolean isShared() {
    return shared;
  }

  /** Takes the lock again in case it was dropped, and keeps a writer's record up to date. */
  synchronized void renew() {
    if (closed) {
      return;
    }
    try {
      FileLock previous = renewal;
      boolean onFirst = previous != null && previous.position() == RENEWAL_BYTE;
      FileLock next = file.getChannel().tryLock(RENEWAL_BYTE + (onFirst ? 1 : 0), 1, shared);
      if (next == null) {
        answers++;
        recorded = false;
      } else {
        renewal = next;
        if (previous != null) {
          previous.release();
        }
      }
      if (!shared && !recorded) {
        writeRecord();
        recorded = true;
      }
    } catch (IOException | OverlappingFileLockException e) {
      // A full disk must not cost the lock. The next renewal tries again.
    }
  }

  // The file is cut to length afterwards, so that an opener never finds a live writer's file empty.
  private void writeRecord() throws IOException {
    byte[] bytes = (self + "\n" + directoryId + "\n" + answers + "\n").getBytes(ISO_8859_1);
    file.seek(0);
    file.write(bytes);
    file.setLength(bytes.length);
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    try (file) {
      if (!shared && file.length() > 0) {
        file.setLength(0);
      }
    }
  }
}
