package dev.varve.bench.peers;

import org.jspecify.annotations.Nullable;

/** What the benchmarks ask of a store. Keys and values go in and come out as heap arrays. */
interface Engine extends AutoCloseable {
  /** Receives the entries of a scan. */
  interface Visitor {
    void visit(byte[] key, byte[] value);
  }

  void put(byte[] key, byte[] value);

  byte @Nullable [] get(byte[] key);

  /** Visits up to {@code limit} entries of the latest state, from {@code start} on. */
  void scan(byte[] start, int limit, Visitor visitor);

  /** Flushes, and waits until background work has stopped. */
  void settle();

  void compactFully();

  int sortedRuns();

  /** The size of the files that hold the data. */
  long diskBytes();

  @Override
  void close();
}
