package dev.varve.bench.peers;

import dev.varve.bench.harness.Measurement;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;

/**
 * The rows for one file of a user's records. Its label goes into the table, so it is not the file's
 * name.
 */
record RecordsRuns(PeersRun run, String label, Path file, Charset encoding, int count) {
  private static final String STORE = "records";

  void measure(Feature feature) {
    String name = label + (feature == Feature.ZSTD ? ", Zstd" : "");
    // A store without compression is no match for one that was asked to be small.
    Predicate<Peer> fits = peer -> feature != Feature.ZSTD || peer != Peer.ROCKS_MMAP;
    List<Peer> writers = run.among(PeersRun.WRITERS).stream().filter(fits).toList();
    UnaryOperator<ChainedOptionsBuilder> onFile =
        options ->
            options
                .param("file", file.toString())
                .param("encoding", encoding.name())
                .param("feature", feature.name());

    run.load(
            name + ": put",
            STORE,
            writers,
            () -> onFile.apply(run.harness().shots(RecordsBenchmark.class, "puts", 0, 1)))
        .report(name + ": put", "ns", shot -> shot.score() / count);
    run.compactRocks(STORE, writers, feature);
    for (Peer peer : writers) {
      try (Engine engine = peer.openLsm(run.store(STORE, peer), feature)) {
        run.results()
            .add(
                name + ": disk",
                "MiB",
                peer,
                Measurement.of(engine.diskBytes() / (double) (1 << 20)));
      }
    }
    for (String read : List.of("get", "scan")) {
      List<Peer> readers =
          read.equals("get")
              ? run.among(ReadRuns.READERS, Peer.VARVE_UNCACHED, Peer.ROCKS_ROWS)
              : run.among(ReadRuns.READERS);
      for (Peer peer : readers.stream().filter(fits).toList()) {
        String row = name + ": " + read;
        Measurement time =
            run.measure(
                row,
                peer,
                run.store(STORE, peer),
                onFile.apply(
                    run.harness()
                        .timed(RecordsBenchmark.class, read)
                        .warmupIterations(ReadRuns.WARM_UP_ITERATIONS)));
        run.results().add(row, "ns", peer, time.times(read.equals("scan") ? 1.0 / count : 1));
      }
    }
    run.delete(STORE);
  }
}
