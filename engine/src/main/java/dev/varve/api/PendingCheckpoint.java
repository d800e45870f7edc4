package dev.varve.api;

import java.nio.file.Path;

/**
 * The store at one moment, to be written out later: see {@link dev.varve.Varve#beginCheckpoint}. It
 * keeps that moment's files on the disk until it or the store is closed. For one thread at a time.
 */
public interface PendingCheckpoint extends AutoCloseable {
  /**
   * Waits for the moment's flush, and then makes a store in {@code directory} as {@link
   * dev.varve.Varve#checkpoint} does.
   */
  void writeTo(Path directory);

  /** Lets go of its files. Any thread may call it, any number of times. */
  @Override
  void close();
}
