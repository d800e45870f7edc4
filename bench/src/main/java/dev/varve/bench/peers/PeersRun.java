package dev.varve.bench.peers;

import dev.varve.bench.data.Dataset;
import dev.varve.bench.harness.Harness;
import dev.varve.bench.harness.Kernel;
import dev.varve.bench.harness.Measurement;
import dev.varve.bench.harness.Stores;
import dev.varve.cli.io.ScratchDirectory;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;

/**
 * One run of the peer benchmarks. The engines take turns within each row, so that drift hits all
 * alike.
 */
final class PeersRun {
  private static final List<Work> READS =
      List.of(Work.PRESENT, Work.ABSENT, Work.SKEWED, Work.SEEK, Work.SCAN);

  private final Harness harness;
  private final Path scratch;
  private final Dataset data;
  private final Set<Peer> peers;
  private final Set<Work> work;
  private final Comparison results;

  PeersRun(Harness harness, Path scratch, Dataset data, Set<Peer> peers, Set<Work> work) {
    this.harness = harness;
    this.scratch = scratch;
    this.data = data;
    this.peers = peers;
    this.work = work;
    this.results = new Comparison(peers);
  }

  Comparison run(int loads, int overwriteRate) {
    peers.forEach(peer -> load(peer, loads));
    reads("settled");
    ifChosen(Work.UNFILTERED, this::unfiltered);
    ifChosen(Work.SCALING, this::scaling);
    ifChosen(Work.OVERWRITE, () -> peers.forEach(peer -> overwrite(peer, overwriteRate)));
    ifChosen(Work.SYNCED, () -> peers.forEach(this::synced));
    ifChosen(Work.COLD, this::cold);
    ifChosen(
        Work.COMPACTED,
        () -> {
          peers.stream().filter(peer -> peer != Peer.LMDB).forEach(this::compact);
          reads("compacted");
        });
    return results;
  }

  private void ifChosen(Work kind, Runnable action) {
    if (work.contains(kind)) {
      action.run();
    }
  }

  private Path store(Peer peer) {
    return scratch.resolve(peer.label());
  }

  private Measurement measure(String row, Peer peer, Path store, ChainedOptionsBuilder options) {
    return harness.run(
        row + ": " + peer.label(),
        options
            .param("peer", peer.name())
            .param("directory", store.toString())
            .param("dataset", data.asParameter()));
  }

  private void load(Peer peer, int loads) {
    String row = "put, until idle";
    Measurement load =
        measure(row, peer, store(peer), harness.shots(LoadBenchmark.class, "load", 1, loads));
    results.add(row, "ns", peer, load.times(1.0 / data.entries()));
    results.add("disk space", "MiB", peer, Measurement.of(load.note("disk") / (1 << 20)));
    if (peer != Peer.LMDB) { // It writes through a mapping, which the count of writes misses.
      results.add(
          "written per byte stored",
          "bytes",
          peer,
          Measurement.of(load.note("written") / data.bytes()));
      results.add("sorted runs, settled", "runs", peer, Measurement.of(load.note("runs")));
    }
  }

  private static String rowOf(Work read) {
    return switch (read) {
      case SEEK -> "seek and read " + ReadBenchmark.SHORT_SCAN;
      case SCAN -> "full scan, per entry";
      default -> "get " + methodOf(read);
    };
  }

  private static String methodOf(Work read) {
    return read.name().toLowerCase(Locale.ROOT);
  }

  private void reads(String state) {
    for (Work read : READS.stream().filter(work::contains).toList()) {
      String row = rowOf(read) + ", " + state;
      for (Peer peer : peers) {
        if (peer != Peer.LMDB || state.equals("settled")) {
          Measurement time =
              measure(row, peer, store(peer), harness.timed(ReadBenchmark.class, methodOf(read)));
          results.add(row, "ns", peer, time.times(read == Work.SCAN ? 1.0 / data.entries() : 1));
        }
      }
    }
  }

  private void compact(Peer peer) {
    harness.say("full compaction: " + peer.label());
    try (Engine engine = peer.open(store(peer), data, false)) {
      engine.compactFully();
      engine.settle();
      results.add("sorted runs, compacted", "runs", peer, Measurement.of(engine.sortedRuns()));
    }
  }

  private void unfiltered() {
    for (Work read : List.of(Work.PRESENT, Work.ABSENT)) {
      String row = rowOf(read) + ", settled, without filters";
      results.add(
          row,
          "ns",
          Peer.VARVE,
          measure(
              row,
              Peer.VARVE_UNFILTERED,
              store(Peer.VARVE),
              harness.timed(ReadBenchmark.class, methodOf(read))));
    }
  }

  private void scaling() {
    for (Work read : List.of(Work.PRESENT, Work.ABSENT)) {
      Supplier<ChainedOptionsBuilder> options =
          () -> harness.timed(ReadBenchmark.class, methodOf(read));
      Path store = store(Peer.VARVE);
      Measurement one =
          measure(
              rowOf(read) + ", one thread",
              Peer.VARVE,
              store,
              options.get().addProfiler(GCProfiler.class));
      Measurement two =
          measure(rowOf(read) + ", two threads", Peer.VARVE, store, options.get().threads(2));
      results.add(
          rowOf(read) + ", two threads against one",
          "times",
          Peer.VARVE,
          Measurement.of(2 * one.score() / two.score()));
      results.add(
          rowOf(read) + ", allocated", "bytes", Peer.VARVE, Measurement.of(one.note("allocated")));
    }
  }

  private void overwrite(Peer peer, int rate) {
    String row = "get during overwrites";
    Path copy = scratch.resolve("copy");
    if (peer
        != Peer.LMDB) { // Its file is sparse and several times the size, and it never compacts.
      Stores.copy(store(peer), copy);
      // Long enough for several flushes and a compaction.
      var options =
          harness.timed(OverwriteBenchmark.class, "get", 2 + Math.min(8, data.entries() / 500_000));
      Measurement time =
          measure(row, peer, copy, options.param("putsPerSecond", Integer.toString(rate)));
      results.add(row, "ns", peer, time);
      results.add(row + ", p99", "ns", peer, Measurement.of(time.note("p99")));
      results.add("overwrites sustained", "puts/s", peer, Measurement.of(time.note("rate")));
      ScratchDirectory.deleteTree(copy);
    }
  }

  private void synced(Peer peer) {
    String row = "synced put, " + SyncedPutBenchmark.THREADS + " threads";
    Path fresh = scratch.resolve("synced");
    Measurement time = measure(row, peer, fresh, harness.timed(SyncedPutBenchmark.class, "put"));
    results.add(row, "ns", peer, time.times(1.0 / SyncedPutBenchmark.THREADS));
    ScratchDirectory.deleteTree(fresh);
  }

  private void cold() {
    if (!Kernel.countsIo()) {
      harness.say("cold reads need Linux: left out");
      return;
    }
    cold("cold get, mapped", Peer.VARVE, Peer.VARVE);
    cold("cold get", Peer.VARVE_POSITIONAL, Peer.VARVE);
    peers.stream()
        .filter(peer -> peer != Peer.VARVE && peer != Peer.LMDB)
        .forEach(peer -> cold("cold get", peer, peer));
  }

  private void cold(String row, Peer peer, Peer column) {
    Measurement time =
        measure(
            row,
            peer,
            store(peer),
            harness.shots(ColdBenchmark.class, "get", 2, harness.iterations()));
    results.add(row, "ns", column, time.times(1.0 / ColdBenchmark.gets(data)));
    results.add(row + ", fetched", "bytes", column, Measurement.of(time.note("fetched")));
  }
}
