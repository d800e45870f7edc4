package dev.varve.bench.peers;

import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** What the benchmarks ask of a store. Keys and values go in and come out as heap arrays. */
interface Engine extends AutoCloseable {
  /** Receives the entries of a scan. */
  interface Visitor {
    void visit(byte[] key, byte[] value);
  }

  /** Puts that take effect together. It can be used again after its commit. */
  interface Batch {
    void put(byte[] key, byte[] value);

    void commit();
  }

  void put(byte[] key, byte[] value);

  byte @Nullable [] get(byte[] key);

  /** Visits up to {@code limit} entries of the latest state, from {@code start} on. */
  void scan(byte[] start, int limit, Visitor visitor);

  /** Visits the first entry from {@code start} on, through one iterator that is kept open. */
  void seek(byte[] start, Visitor visitor);

  /** What only the two LSM trees are asked for. */
  interface Lsm extends Engine {
    List<byte @Nullable []> getAll(List<byte[]> keys);

    Batch batch();

    /** A load of keys in ascending order that goes straight to the tables. */
    Batch ingestion();

    void increment(byte[] key);

    long counter(byte[] key);

    void append(byte[] key, byte[] suffix);

    /** A put that is durable when it returns, in a store whose others are not. */
    void putDurably(byte[] key, byte[] value);

    /** Reads two keys and writes what the function makes of their values, in one transaction. */
    void update(byte[] first, byte[] second, BiConsumer<byte[], byte[]> change);

    void compactFully();

    int sortedRuns();
  }

  /** Flushes, and waits until background work has stopped. */
  void settle();

  /** The size of the files that hold the data. */
  long diskBytes();

  @Override
  void close();
}
