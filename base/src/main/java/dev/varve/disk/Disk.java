package dev.varve.disk;

import java.nio.file.Path;
import java.util.List;

/**
 * Every file operation of a store. Safe for any number of threads, and deaf to interrupts. A
 * failure is a {@link dev.varve.error.VarveException} that names the file.
 *
 * <p>Nothing is durable until it is synced: contents by {@link WritableFile#sync}, and a name that
 * was created, renamed or deleted by {@link #syncDirectory} on its directory.
 */
public interface Disk {
  /** What a log may have after its last record. */
  byte LOG_PADDING = -1;

  /** The free space of a disk that does not say. Sums of it do not overflow. */
  long UNLIMITED = Long.MAX_VALUE / 16;

  /** Creates the file, or empties it if it exists. */
  WritableFile create(Path file);

  /**
   * The same for a file of many small appends, each of which may be synced. It may end in {@link
   * #LOG_PADDING}.
   */
  default WritableFile createLog(Path file, boolean syncsEveryAppend) {
    return create(file);
  }

  /** Opens a file that exists, to go on writing at its end. */
  WritableFile openToAppend(Path file);

  /** Opens a file that no longer changes. {@code map} asks for a memory mapping, as a hint. */
  ReadableFile open(Path file, boolean map);

  /** The same, but the result stays readable after the file has been deleted. */
  default ReadableFile openPinned(Path file, boolean map) {
    return open(file, map);
  }

  /** How much this process may still write into the directory. */
  default long freeBytes(Path directory) {
    return UNLIMITED;
  }

  boolean exists(Path path);

  /** Whether there is a regular file at the path. */
  boolean isFile(Path path);

  /** Whether this process may create names in the directory. */
  boolean canWrite(Path directory);

  /** The names in the directory, sorted. */
  List<String> list(Path directory);

  /** Creates the directory unless it exists. Its parent must exist. */
  void createDirectory(Path directory);

  /** Replaces {@code target} in one step. */
  void rename(Path source, Path target);

  /** Deletes the file if it exists. */
  void delete(Path file);

  void syncDirectory(Path directory);

  /** Gives the file a second name. False if that cannot be done, as across file systems. */
  boolean link(Path existing, Path name);

  /**
   * Takes the lock that {@code file} stands for. An exclusive one creates the file if need be; a
   * shared one changes nothing.
   *
   * @throws dev.varve.error.StoreLockedException if anyone is in the way, this process included
   */
  Lock lock(Path file, boolean shared);

  /** A held lock. The death of the process releases it too. */
  interface Lock extends AutoCloseable {
    @Override
    void close();
  }
}
