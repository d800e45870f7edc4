package dev.varve.bench.peers;

import dev.varve.bench.data.Dataset;
import dev.varve.bench.harness.Measurement;
import java.io.IOException;
import java.util.List;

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
            kept
                ? run.among(PeersRun.WRITERS, Peer.VARVE_RANGES, Peer.LMDB, Peer.MVSTORE)
                : run.among(PeersRun.WRITERS),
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
    PeersRun.Loads loads = load("put of 64 KiB", "large", large, writes, Feature.LARGE_VALUES);
    space(loads, "64 KiB", writes * large.bytes());
    loads.report("get of 64 KiB", "ns", shot -> shot.note("read"));
    space(
        load(
            "put of 64 KiB, incompressible", "incompressible", large, writes, Feature.LARGE_VALUES),
        "64 KiB, incompressible",
        writes * large.bytes());
  }

  void synced() {
    synced(
        "synced put, 1 thread", "put", 1, Feature.SYNCED, run.among(PeersRun.WRITERS, Peer.LMDB));
    synced(
        "synced put, 8 threads", "put", 8, Feature.SYNCED, run.among(PeersRun.WRITERS, Peer.LMDB));
    synced(
        "put and sync(), 32 threads", "putAndSync", 32, Feature.NONE, run.among(PeersRun.WRITERS));
  }

  private void synced(String row, String method, int threads, Feature feature, List<Peer> engines) {
    for (Peer peer : engines) {
      Measurement time =
          run.measure(
              row,
              peer,
              run.store(OTHER, peer),
              run.harness()
                  .timed(SyncedPutBenchmark.class, method)
                  .threads(threads)
                  .param("dataset", data.asParameter())
                  .param("feature", feature.name()));
      run.results().add(row, "ns", peer, time.times(1.0 / threads));
    }
    run.delete(OTHER);
  }

  void transfers() {
    Dataset accounts = data.withEntries(data.entries() / 5);
    shots("transfer", TransferBenchmark.class, "transfers", accounts, Feature.TRANSACTIONS)
        .report("transfer", "ns", shot -> shot.score() / accounts.entries());
  }

  void appends() {
    Dataset lists = data.withEntries(data.entries() / 25);
    PeersRun.Loads loads =
        shots("append", AppendBenchmark.class, "appends", lists, Feature.APPENDS);
    loads.report(
        "append", "ns", shot -> shot.score() / lists.entries() / AppendBenchmark.APPENDS_PER_LIST);
    loads.report(
        "first scan of the lists, per list", "ns", shot -> shot.note("scan") / lists.entries());
  }

  /** Six times the entries: 30M beside the usual 5M. */
  void sixfold() {
    Dataset more = data.withEntries(6L * data.entries());
    String row = "sixfold store";
    PeersRun.Loads loads = shots(row, WriteBenchmark.class, "putsAndGets", more, Feature.NONE);
    loads.report(row + ": put", "ns", shot -> shot.note("put"));
    loads.report(row + ": get, present", "ns", shot -> shot.note("present"));
    loads.report(row + ": get, absent", "ns", shot -> shot.note("absent"));
    loads.report(
        row + ": written per byte put", "bytes", shot -> shot.note("written") / more.bytes());
  }

  private PeersRun.Loads shots(
      String row, Class<?> type, String method, Dataset entries, Feature feature) {
    PeersRun.Loads loads =
        run.load(
            row,
            OTHER,
            run.among(PeersRun.WRITERS),
            () ->
                run.harness()
                    .shots(type, method, 0, 1)
                    .param("dataset", entries.asParameter())
                    .param("feature", feature.name()));
    run.delete(OTHER);
    return loads;
  }

  /** JMH would load much of the JDK before the clock starts, so this is a program of its own. */
  void start() throws IOException, InterruptedException {
    String row = "open, then " + StartProgram.ENTRIES + " puts and gets, in a fresh JVM";
    List<Peer> engines = run.among(PeersRun.WRITERS, Peer.LMDB, Peer.MVSTORE);
    double[][] millis = new double[engines.size()][run.harness().iterations()];
    run.harness().say(row);
    for (int shot = 0; shot < run.harness().iterations(); shot++) {
      for (int i = 0; i < engines.size(); i++) {
        Peer peer = engines.get(i);
        millis[i][shot] =
            run.harness()
                .runProgram(
                    StartProgram.class,
                    "millis",
                    peer.name(),
                    run.store(OTHER, peer).toString(),
                    data.withEntries(StartProgram.ENTRIES).asParameter());
        run.delete(OTHER);
      }
    }
    for (int i = 0; i < engines.size(); i++) {
      run.results().add(row, "ms", engines.get(i), Measurement.ofSamples(millis[i]));
    }
  }
}
