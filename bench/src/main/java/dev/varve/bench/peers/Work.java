package dev.varve.bench.peers;

/** The kinds of work that can be chosen. The load always runs, since the others need its stores. */
enum Work {
  PRESENT,
  ABSENT,
  SKEWED,
  SEEK,
  SCAN,
  /** The reads again after a full compaction. */
  COMPACTED,
  /** Varve alone: its gets without filters. */
  UNFILTERED,
  /** Varve alone: two reader threads, and what a get allocates. */
  SCALING,
  SYNCED,
  OVERWRITE,
  COLD
}
