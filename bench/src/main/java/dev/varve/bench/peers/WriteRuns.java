package dev.varve.bench.peers;

import dev.varve.bench.data.Dataset;
import dev.varve.bench.harness.Measurement;

/** The rows that fill a store with generated entries. */
record WriteRuns(PeersRun run, Dataset data) {
  /** The store that single puts leave, for the reads. */
  static final String LOADED = "loaded";

  private static final String OTHER = "other";
  private static final int LARGE_VALUE_BYTES = 64 << 10;
  private static final double MIB = 1 << 20;

  private PeersRun.Loads load(
      String row, String method, Dataset entries, int writesEach, Feature feature) {
    boolean kept = method.equals("puts");
    PeersRun.Loads loads =
        run.load(
            row,
            kept ? LOADED : OTHER,
            kept ? run.among(PeersRun.WRITERS, Peer.LMDB) : run.among(PeersRun.WRITERS),
            () ->
                run.harness()
                    .shots(WriteBenchmark.class, method, 0, 1)
                    .param("dataset", entries.asParameter())
                    .param("feature", feature.name()));
    run.delete(OTHER);
    loads.report(row, "ns", shot -> shot.score() / entries.entries() / writesEach);
    return loads;
  }

  private static void space(PeersRun.Loads loads, String row, long bytesPut) {
    loads.report(row + ": disk", "MiB", shot -> shot.note("disk") / MIB);
    loads
        .shots()
        .remove(Peer.LMDB); // It writes through a mapping, which the count of writes misses.
    loads.report(row + ": written per byte put", "bytes", shot -> shot.note("written") / bytesPut);
  }

  void puts() {
    space(load("put", "puts", data, 1, Feature.NONE), "put", data.bytes());
  }

  void batches() {
    load("put in batches of " + WriteBenchmark.BATCH, "batches", data, 1, Feature.NONE);
  }

  void ascending() {
    load(
        "put in ascending batches",
        "ascending",
        data.withEntries(2L * data.entries()),
        1,
        Feature.NONE);
  }

  void ingestion() {
    load(
        "ingestion of sorted entries",
        "ingestion",
        data.withEntries(2L * data.entries()),
        1,
        Feature.NONE);
  }

  void counters() {
    load("increment", "counters", data, WriteBenchmark.INCREMENTS_PER_COUNTER, Feature.COUNTERS)
        .report("first get of a counter", "ns", shot -> shot.note("read"));
  }

  void overwrites() {
    PeersRun.Loads loads =
        load(
            "overwrite",
            "overwrites",
            data.withEntries(data.entries() * 3L / 5),
            WriteBenchmark.PUTS_PER_KEY,
            Feature.NONE);
    loads.report("overwrite: peak disk", "MiB", shot -> shot.note("peak") / MIB);
    loads.report("overwrite: longest put", "ms", shot -> shot.note("longest") / 1e6);
    loads.report("overwrite: over 10 ms", "puts", shot -> shot.note("slow"));
  }

  void largeValues() {
    Dataset large = new Dataset(data.shape(), Math.max(1, data.entries() / 125), LARGE_VALUE_BYTES);
    int writes = WriteBenchmark.WRITES_PER_LARGE_VALUE;
    space(
        load("put of 64 KiB", "large", large, writes, Feature.LARGE_VALUES),
        "64 KiB",
        writes * large.bytes());
    space(
        load(
            "put of 64 KiB, incompressible", "incompressible", large, writes, Feature.LARGE_VALUES),
        "64 KiB, incompressible",
        writes * large.bytes());
  }

  void synced() {
    String row = "synced put, " + SyncedPutBenchmark.THREADS + " threads";
    for (Peer peer : run.among(PeersRun.WRITERS, Peer.LMDB)) {
      Measurement time =
          run.measure(
              row,
              peer,
              run.store(OTHER, peer),
              run.harness()
                  .timed(SyncedPutBenchmark.class, "put")
                  .param("dataset", data.asParameter())
                  .param("feature", Feature.SYNCED.name()));
      run.results().add(row, "ns", peer, time.times(1.0 / SyncedPutBenchmark.THREADS));
    }
    run.delete(OTHER);
  }
}
