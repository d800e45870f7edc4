package dev.varve.bench.peers;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every kind of work on each set-up, in this JVM. The benchmarks throw on a wrong answer. */
class WorkTest {
  @TempDir Path dir;
  private int stores;

  private <T extends Subject> T on(Peer peer, Feature feature, T benchmark) {
    benchmark.peer = peer;
    benchmark.feature = feature;
    benchmark.dataset = feature == Feature.LARGE_VALUES ? "DIGITS/20/65536" : "DIGITS/2500/100";
    benchmark.directory = dir.resolve(String.valueOf(stores)).toString();
    return benchmark;
  }

  @ParameterizedTest
  @EnumSource(names = {"VARVE", "ROCKS_POINT", "ROCKS_ROWS", "ROCKS_MMAP", "ROCKS_WRITE"})
  void eachLoadLeavesWhatTheReadsExpect(Peer peer) throws Exception {
    Path notes = dir.resolve("notes");
    System.setProperty("varve.bench.notes", Files.createFile(notes).toString());
    for (String load :
        List.of(
            "counters",
            "large",
            "incompressible",
            "batches",
            "ascending",
            "ingestion",
            "putsAndGets",
            "overwrites")) {
      stores++;
      boolean large = load.equals("large") || load.equals("incompressible");
      WriteBenchmark writes =
          on(
              peer,
              large
                  ? Feature.LARGE_VALUES
                  : load.equals("counters") ? Feature.COUNTERS : Feature.NONE,
              new WriteBenchmark());
      writes.create();
      if (large) {
        WriteBenchmark.class.getMethod(load).invoke(writes);
      } else {
        WriteBenchmark.class.getMethod(load, Client.class).invoke(writes, new Client());
      }
      assertThat(writes.engine.diskBytes()).as(load).isPositive();
      writes.check();
    }
    assertThat(Files.readString(notes)).contains("read=", "peak=", "longest=");

    ReadBenchmark reads = on(peer, Feature.NONE, new ReadBenchmark());
    reads.open();
    reads.many(new Client());
    reads.cursor(new Client());
    Client client = new Client();
    IntStream.range(0, 200).forEach(i -> reads.mixed(client));
    reads.close();

    stores++;
    TransferBenchmark transfers = on(peer, Feature.TRANSACTIONS, new TransferBenchmark());
    transfers.openAccounts();
    transfers.transfers(client);
    transfers.check();

    stores++;
    AppendBenchmark appends = on(peer, Feature.APPENDS, new AppendBenchmark());
    appends.create();
    appends.appends(client);
    appends.scanAndCheck();

    stores++;
    SyncedPutBenchmark synced = on(peer, Feature.NONE, new SyncedPutBenchmark());
    synced.create();
    synced.putAndSync(client);
    synced.check();
  }
}
