package dev.varve.disk;

/** A file that is being written from start to end, by one thread at a time. */
public interface WritableFile extends AutoCloseable {
  /** Hands the bytes to the operating system: they now survive the death of the process. */
  void append(byte[] bytes, int from, int length);

  /** Makes everything appended so far survive a loss of power. */
  void sync();

  /** Closes without syncing. A second call does nothing. */
  @Override
  void close();
}
