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
  TRANSFERS,
  APPENDS,
  /** Opening and a little work, in a fresh JVM. */
  START,
  /** Puts and gets in a store of six times the entries. */
  SIXFOLD,
  // Reads of the store that single puts have made.
  PRESENT,
  /** Present gets while the row cache is still empty. */
  FIRST,
  ABSENT,
  SKEWED,
  MANY,
  SEEK,
  CURSOR,
  SCAN,
  OVERWRITE,
  MIXED,
  COLD,
  /** Varve alone: two reader threads, and what a get allocates. */
  SCALING,
  /** Gets in a store that does not fit in memory. It runs only when it is named. */
  PRESSURE;

  boolean readsLoadedStore() {
    return compareTo(PRESENT) >= 0 && this != PRESSURE;
  }
}
