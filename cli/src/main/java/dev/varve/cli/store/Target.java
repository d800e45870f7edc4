package dev.varve.cli.store;

import java.nio.file.Path;

/** What a command works on. The store is opened only when it is asked for, and only as far. */
public interface Target extends AutoCloseable {
  /** Each allows what the ones before it do. */
  enum Intent {
    READ,
    CHANGE,
    CREATE
  }

  OpenStore open(Intent intent);

  Path directory();

  /** How much a bulk write should put into one batch. */
  int batchBytes();

  /** Closes the store, for work on its files. It can be opened again. */
  void release();

  @Override
  void close();
}
