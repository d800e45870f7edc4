package dev.varve.bench.filters;

import java.nio.file.Path;

/** An open store of either engine, which answers probes. */
interface Subject extends AutoCloseable {
  /**
   * What one pass over the probes did.
   *
   * @param filterNegatives the times that a table's filter said no
   * @param predictedRate NaN if the engine does not say
   */
  record Counts(long blocksRead, long falsePositives, long filterNegatives, double predictedRate) {}

  /** A store's shape. A prefix in a filter counts as a key. */
  record Shape(int sortedRuns, long filterBytes, double bitsPerKey) {}

  /**
   * How a closed store is read.
   *
   * @param prefixBytes if it is not 0, the length of the prefixes that its filters have
   * @param scans whether each probe is the prefix of a scan
   */
  record Access(Path directory, boolean rocksDb, boolean filters, int prefixBytes, boolean scans) {
    Subject open(boolean cold, boolean counting) {
      return rocksDb ? new RocksSubject(this, counting) : new VarveSubject(this, cold);
    }
  }

  /** Looks the probe up, and throws if the answer is wrong. */
  void ask(Probe probe);

  /** Asks each probe once. The store must have been opened for counting. */
  Counts count(Probe[] probes);

  Shape shape();

  /** Fills the caches and mappings. */
  void readAll();

  @Override
  void close();
}
