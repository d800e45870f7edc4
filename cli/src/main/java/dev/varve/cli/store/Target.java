package dev.varve.cli.store;

import dev.varve.api.Compression;
import java.nio.file.Path;

/**
 * The store that a command works on. It is opened lazily, and read-only unless the command writes.
 */
public interface Target extends AutoCloseable {
  /** The access that a command needs. Each level includes the ones before it. */
  enum Intent {
    READ,
    CHANGE,
    CREATE
  }

  OpenStore open(Intent intent);

  /** Sets how the files that are written from now on are compressed. */
  void compressWith(Compression compression);

  Path directory();

  /** How much a bulk write should put into one batch. */
  int batchBytes();

  /** Closes the store, for work on its files. It can be opened again. */
  void release();

  @Override
  void close();
}
