package dev.varve.bench.peers;

import dev.varve.bench.data.Dataset;
import dev.varve.bench.harness.Kernel;
import dev.varve.bench.harness.Measurement;
import dev.varve.bench.harness.MemoryHog;
import dev.varve.bench.harness.Stores;
import dev.varve.cli.io.ScratchDirectory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;

/** The rows that read generated entries. */
record ReadRuns(PeersRun run, Dataset data) {
  /** The set-ups that read differently when no row cache is asked. */
  static final List<Peer> READERS = List.of(Peer.VARVE, Peer.ROCKS_POINT, Peer.ROCKS_MMAP);

  /** The compiler starts again when gets turn from filling a cache to finding it full. */
  static final int WARM_UP_ITERATIONS = 8;

  private static final List<Peer> LSM_GETTERS =
      List.of(Peer.VARVE, Peer.VARVE_UNCACHED, Peer.ROCKS_POINT, Peer.ROCKS_ROWS, Peer.ROCKS_MMAP);

  private Measurement measure(String row, Peer peer, ChainedOptionsBuilder options) {
    return run.measure(
        row, peer, run.store(WriteRuns.LOADED, peer), options.param("dataset", data.asParameter()));
  }

  private ChainedOptionsBuilder timed(Work read) {
    return run.harness()
        .timed(ReadBenchmark.class, read.name().toLowerCase(Locale.ROOT))
        .warmupIterations(WARM_UP_ITERATIONS);
  }

  /** One of the {@link ReadBenchmark}s. */
  void warm(Work read) {
    String row =
        switch (read) {
          case MANY -> "get, " + ReadBenchmark.GETS_AT_ONCE + " at once, per key";
          case SEEK -> "seek and read " + ReadBenchmark.SHORT_SCAN;
          case CURSOR -> "seek of an open cursor";
          case SCAN -> "full scan, per entry";
          default -> "get, " + read.name().toLowerCase(Locale.ROOT);
        };
    List<Peer> engines =
        switch (read) {
          case PRESENT -> run.among(LSM_GETTERS, Peer.VARVE_UNFILTERED, Peer.LMDB, Peer.MVSTORE);
          case ABSENT -> run.among(READERS, Peer.VARVE_UNFILTERED, Peer.LMDB, Peer.MVSTORE);
          case MANY, SKEWED -> run.among(LSM_GETTERS);
          default -> run.among(READERS, Peer.LMDB, Peer.MVSTORE);
        };
    for (Peer peer : engines) {
      run.results()
          .add(
              row,
              "ns",
              peer,
              measure(row, peer, timed(read)).times(read == Work.SCAN ? 1.0 / data.entries() : 1));
    }
  }

  void first() {
    for (String method : List.of("present", "many")) {
      String row =
          method.equals("present")
              ? "first gets"
              : "first gets, " + ReadBenchmark.GETS_AT_ONCE + " at once, per key";
      for (Peer peer : run.among(READERS, Peer.VARVE_UNCACHED)) {
        Measurement time =
            measure(
                row,
                peer,
                run.harness().shots(FirstReadsBenchmark.class, method, 0, 1).forks(run.loads()));
        run.results().add(row, "ns", peer, time.times(1.0 / FirstReadsBenchmark.gets(data)));
      }
    }
  }

  void mixed() {
    String row = "gets, puts and scans, 2 threads";
    for (Peer peer : run.among(READERS, Peer.ROCKS_ROWS)) {
      Path copy = run.store("copy", peer);
      Stores.copy(run.store(WriteRuns.LOADED, peer), copy);
      // Long enough for several flushes.
      var options =
          run.harness()
              .timed(ReadBenchmark.class, "mixed", 4)
              .warmupIterations(WARM_UP_ITERATIONS)
              .threads(2)
              .param("dataset", data.asParameter());
      run.results().add(row, "ns", peer, run.measure(row, peer, copy, options).times(0.5));
      ScratchDirectory.deleteTree(copy);
    }
  }

  void scaling() {
    for (Work read : List.of(Work.PRESENT, Work.ABSENT)) {
      String row = "get, " + read.name().toLowerCase(Locale.ROOT);
      Measurement one =
          measure(row + ", one thread", Peer.VARVE, timed(read).addProfiler(GCProfiler.class));
      Measurement two = measure(row + ", two threads", Peer.VARVE, timed(read).threads(2));
      run.results()
          .add(row + ": two threads against one", "times", Peer.VARVE, one.over(two).times(2));
      run.results()
          .add(row + ": allocated", "bytes", Peer.VARVE, Measurement.of(one.note("allocated")));
    }
  }

  void duringOverwrites(int rate) {
    String row = "get during overwrites";
    for (Peer peer : run.among(READERS)) {
      Path copy = run.store("copy", peer);
      Stores.copy(run.store(WriteRuns.LOADED, peer), copy);
      // Long enough for several flushes and a compaction.
      var options =
          run.harness()
              .timed(OverwriteBenchmark.class, "get", 2 + Math.min(8, data.entries() / 500_000));
      Measurement time =
          run.measure(
              row,
              peer,
              copy,
              options
                  .param("dataset", data.asParameter())
                  .param("putsPerSecond", Integer.toString(rate)));
      run.results().add(row, "ns", peer, time);
      run.results().add(row + ": p99", "ns", peer, Measurement.of(time.note("p99")));
      run.results().add("overwrites sustained", "puts/s", peer, Measurement.of(time.note("rate")));
      ScratchDirectory.deleteTree(copy);
    }
  }

  void cold() {
    for (Peer peer : onLinux(READERS)) {
      Measurement time =
          measure(
              "cold get",
              peer,
              run.harness().shots(ColdBenchmark.class, "get", 2, run.harness().iterations()));
      addWithFetched("cold get", peer, time.times(1.0 / ColdBenchmark.gets(data)));
    }
  }

  /** The store has about this size in an engine that halves its values. */
  void underPressure(long storeBytes, long freeBytes) throws IOException, InterruptedException {
    String row = "get with too little memory";
    Dataset large = data.withEntries(storeBytes / (data.valueBytes() / 2 + 14));
    List<Peer> engines = onLinux(List.of(Peer.VARVE, Peer.ROCKS_POINT, Peer.ROCKS_WRITE));
    for (Peer peer : engines) {
      run.harness().say("loading " + large + ": " + peer.label());
      try (Engine.Lsm engine = peer.openLsm(run.store("large", peer), Feature.NONE)) {
        Engine.Batch load = engine.ingestion();
        Client client = new Client();
        IntStream.range(0, large.entries()).forEach(entry -> client.put(load, large, entry));
        load.commit();
        engine.settle();
        run.results()
            .add(
                row + ": disk",
                "MiB",
                peer,
                Measurement.of(engine.diskBytes() / (double) (1 << 20)));
      }
      Kernel.evict(run.store("large", peer));
    }
    for (Peer peer : engines) {
      MemoryHog hog = new MemoryHog(freeBytes);
      try (hog) {
        var options = run.harness().timed(PressureBenchmark.class, "get", 5).warmupIterations(15);
        addWithFetched(
            row,
            peer,
            run.measure(
                row,
                peer,
                run.store("large", peer),
                options.param("dataset", large.asParameter())));
      }
      ScratchDirectory.deleteTree(run.store("large", peer));
    }
  }

  private List<Peer> onLinux(List<Peer> candidates) {
    if (!Kernel.countsIo()) {
      run.harness().say("reads from the device need Linux: left out");
    }
    return Kernel.countsIo() ? run.among(candidates) : List.of();
  }

  private void addWithFetched(String row, Peer peer, Measurement time) {
    run.results().add(row, "ns", peer, time);
    run.results().add(row + ": fetched", "bytes", peer, Measurement.of(time.note("fetched")));
  }
}
