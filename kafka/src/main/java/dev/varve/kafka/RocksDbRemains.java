package dev.varve.kafka;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * What the built-in store has left in a task's directory. Its state and ours each go stale while
 * the other is in use, and a stale one would miss the deletions that the changelog has since
 * forgotten.
 */
final class RocksDbRemains {
  private final Path data;
  private final Path checkpoint;
  private boolean migrating;

  RocksDbRemains(Path taskDirectory, String store) {
    this.data = taskDirectory.resolve("rocksdb").resolve(store);
    this.checkpoint = taskDirectory.resolve(".checkpoint");
    this.migrating = Files.exists(checkpoint);
  }

  /** Whether the built-in store has run since Varve last did. */
  boolean areNewer() {
    return Files.exists(data);
  }

  /**
   * So that the built-in store restores afresh if it comes back. Nothing is deleted: it may be the
   * only copy.
   */
  void setAside() {
    try {
      if (areNewer()) {
        Files.move(
            data,
            data.resolveSibling(
                data.getFileName() + ".before-varve-" + System.currentTimeMillis()));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Whether a commit now brings the offsets in the checkpoint file of Kafka 4.2 or older, which
   * Kafka hands on and then deletes. They describe RocksDB's data: taken for ours, they would skip
   * the restore.
   */
  boolean isHandingOnOffsets() {
    migrating = migrating && Files.exists(checkpoint);
    return migrating;
  }
}
