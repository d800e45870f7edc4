package dev.varve.bench.peers;

/** The kinds of work that can be chosen. */
enum Work {
  // Writes.
  PUT,
  BATCH,
  ASCENDING,
  INGEST,
  COUNTERS,
  REWRITE,
  LARGE,
  SYNCED,
  // Reads of the store that single puts have made.
  PRESENT,
  ABSENT,
  SKEWED,
  MANY,
  SEEK,
  CURSOR,
  SCAN,
  OVERWRITE,
  COLD,
  /** Varve alone: two reader threads, and what a get allocates. */
  SCALING,
  /** Gets in a store that does not fit in memory. It runs only when it is named. */
  PRESSURE;

  boolean readsLoadedStore() {
    return compareTo(PRESENT) >= 0 && this != PRESSURE;
  }
}
