package dev.varve.bench.peers;

import dev.varve.bench.data.Dataset;
import dev.varve.bench.harness.Notes;
import java.io.IOException;
import java.nio.file.Path;

/**
 * What a short program or a unit test waits for: loading the engine, opening, a little work, and
 * closing.
 */
public final class StartProgram {
  static final int ENTRIES = 1000;

  private StartProgram() {}

  /** Takes a peer, a directory and a data set. */
  public static void main(String[] args) throws IOException {
    Peer peer = Peer.valueOf(args[0]);
    Path directory = Path.of(args[1]);
    Dataset data = Dataset.parse(args[2]);
    byte[] key = data.shape().blank();
    byte[] value = new byte[data.valueBytes()];
    long start = System.nanoTime();
    try (Engine engine = peer.open(directory, data, Feature.NONE)) {
      for (int i = 0; i < data.entries(); i++) {
        engine.put(data.key(i, key), Dataset.value(i, value));
      }
      for (int i = 0; i < data.entries(); i++) {
        data.checked(i, engine.get(data.key(i, key)));
      }
    }
    Notes.put("millis", (System.nanoTime() - start) / 1e6);
  }
}
