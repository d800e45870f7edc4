package dev.varve.store;

import dev.varve.disk.ReadableFile;
import dev.varve.sstable.TableVerifier;
import dev.varve.task.Health;
import dev.varve.tree.Manifest;
import dev.varve.tree.ManifestFile;
import dev.varve.tree.StoreDirectory;
import dev.varve.tree.TableFile;
import dev.varve.tree.View;
import dev.varve.wal.LogReader;
import dev.varve.write.WritePath;
import java.util.Optional;
import java.util.function.LongConsumer;

/** Reads every byte of an open store's files from the disk again, and checks it. */
final class Verifier {
  private Verifier() {}

  static void verify(
      Tree tree, WritePath writes, boolean readOnly, Health health, LongConsumer progress) {
    StoreDirectory directory = tree.directory();
    Optional<Manifest.LogEntry> live = writes.liveLog();
    // The view keeps the tables from being deleted, and the store from finishing its close.
    View view = tree.views().acquire();
    try {
      tree.catalog()
          .whileUnchanged(
              () -> {
                for (Manifest.LogEntry log : ManifestFile.read(directory).logs()) {
                  Manifest.LogEntry known =
                      live.filter(entry -> entry.number() == log.number() && !log.isSealed())
                          .orElse(log);
                  try (ReadableFile file =
                      directory.openListed(directory.log(log.number()), false)) {
                    // All that a writer wrote must be there, synced or not. A reader's logs are
                    // from a crash.
                    new LogReader(file, log.number())
                        .replay(
                            readOnly ? known.syncedBytes() : known.sealedBytes(),
                            batch -> health.checkOpen());
                  }
                }
              });
      for (TableFile table : view.levels().tables()) {
        try (ReadableFile file = directory.openListed(table.entry(), false)) {
          TableVerifier.run(file, health::checkOpen);
        }
        progress.accept(table.bytes());
      }
    } finally {
      view.release();
    }
  }
}
