package dev.varve.disk;

/**
 * A file that is being written from start to end, by one thread at a time. A second thread may sync
 * it meanwhile.
 */
public interface WritableFile extends AutoCloseable {
  /** Hands the bytes to the operating system: they now survive the death of the process. */
  void append(byte[] bytes, int from, int length);

  /**
   * Replaces a few bytes within the file's first sector. A loss of power leaves either all of the
   * old bytes or all of the new, since a drive writes a sector whole.
   */
  void overwrite(int offset, byte[] bytes);

  /** Makes everything written so far survive a loss of power. */
  void sync();

  /** Closes without syncing. A second call does nothing. */
  @Override
  void close();
}
