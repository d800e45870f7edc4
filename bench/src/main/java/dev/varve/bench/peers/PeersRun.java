package dev.varve.bench.peers;

import dev.varve.bench.harness.Harness;
import dev.varve.bench.harness.Measurement;
import dev.varve.cli.io.ScratchDirectory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;

/**
 * What the parts of one run share: the engines, their stores and the results. The engines take
 * turns within each row, so that drift hits all alike.
 */
record PeersRun(Harness harness, Path scratch, Set<Peer> peers, int loads, Comparison results) {
  /** The set-ups that write differently. */
  static final List<Peer> WRITERS =
      List.of(Peer.VARVE, Peer.ROCKS_POINT, Peer.ROCKS_MMAP, Peer.ROCKS_WRITE);

  /** Those of the candidates that the user has not left out. */
  List<Peer> among(List<Peer> candidates, Peer... more) {
    return Stream.concat(candidates.stream(), Stream.of(more)).filter(peers::contains).toList();
  }

  Path store(String name, Peer peer) {
    return scratch.resolve(name + "-" + peer.writer());
  }

  void delete(String name) {
    peers.forEach(peer -> ScratchDirectory.deleteTree(store(name, peer)));
  }

  Measurement measure(String row, Peer peer, Path store, ChainedOptionsBuilder options) {
    return harness.run(
        row + ": " + peer.label(),
        options.param("peer", peer.name()).param("directory", store.toString()));
  }

  /**
   * Fills a new store with each engine, several times by turns. Every set-up is repeated, since one
   * load cannot tell which is best, and the best for time need not be the best for space.
   */
  Loads load(
      String row, String store, List<Peer> engines, Supplier<ChainedOptionsBuilder> options) {
    Map<Peer, List<Measurement>> shots = new EnumMap<>(Peer.class);
    for (int i = 0; i < loads; i++) {
      for (Peer peer : engines) {
        ScratchDirectory.deleteTree(store(store, peer));
        shots
            .computeIfAbsent(peer, unused -> new ArrayList<>())
            .add(measure(row, peer, store(store, peer), options.get()));
      }
    }
    return new Loads(shots, results);
  }

  /** The measurements of one kind of load. */
  record Loads(Map<Peer, List<Measurement>> shots, Comparison results) {
    void report(String row, String unit, ToDoubleFunction<Measurement> figure) {
      shots.forEach(
          (peer, each) ->
              results.add(
                  row,
                  unit,
                  peer,
                  Measurement.ofSamples(each.stream().mapToDouble(figure).toArray())));
    }
  }

  /**
   * RocksDB reads fastest from one sorted run, so it gets that. Varve's store stays as it settled.
   */
  void compactRocks(String store, List<Peer> engines, Feature feature) {
    for (Peer peer : engines.stream().filter(Peer::isRocks).toList()) {
      harness.say("full compaction: " + peer.label());
      try (Engine.Lsm engine = peer.openLsm(store(store, peer), feature)) {
        engine.compactFully();
      }
    }
  }
}
