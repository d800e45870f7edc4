package dev.varve.kafka;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Handles the files that Kafka's built-in RocksDB store has left in a task's directory.
 *
 * <p>While one of the two stores is in use, the other's files go stale. Replaying the changelog
 * cannot repair them: Kafka compacts tombstones away, so keys that were deleted would come back.
 */
final class RocksDbMigration {
  private final Path data;
  private final boolean segmented;
  private final Path checkpoint;
  private boolean migrating;

  /**
   * A window or session store is {@code segmented}: it has a RocksDB for each segment, in a
   * directory of its name.
   */
  RocksDbMigration(Path taskDirectory, String store, boolean segmented) {
    this.segmented = segmented;
    this.data = (segmented ? taskDirectory : taskDirectory.resolve("rocksdb")).resolve(store);
    this.checkpoint = taskDirectory.resolve(".checkpoint");
    this.migrating = Files.exists(checkpoint);
  }

  /**
   * Whether RocksDB has run since Varve last did, as Varve renames RocksDB's directory on opening.
   */
  boolean hasRocksDbState() {
    return segmented ? !segments().isEmpty() : Files.exists(data);
  }

  private List<File> segments() {
    File[] found =
        data.toFile()
            .listFiles(
                (parent, name) -> name.matches(Pattern.quote(parent.getName()) + "[.:-]\\d+"));
    return found == null ? List.of() : List.of(found);
  }

  /**
   * Renames RocksDB's directory, so that RocksDB restores from the changelog if the application
   * switches back. The directory is not deleted, because it may hold the only copy of the data.
   */
  void renameRocksDbState() {
    try {
      Path renamed =
          data.resolveSibling(data.getFileName() + ".before-varve-" + System.currentTimeMillis());
      if (!hasRocksDbState()) {
        return;
      } else if (segmented
          && Set.of("varve", "rocksdb").contains(String.valueOf(data.getFileName()))) {
        // Other stores are in this directory too.
        for (File segment : segments()) {
          Files.move(segment.toPath(), Files.createDirectories(renamed).resolve(segment.getName()));
        }
      } else {
        Files.move(data, renamed);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Whether Kafka is still migrating the {@code .checkpoint} file of version 4.2 or older. It
   * passes that file's offsets to {@code commit}, and then deletes the file. They describe
   * RocksDB's data, so recording them as Varve's would make Kafka skip the restore.
   */
  boolean isMigratingCheckpoint() {
    migrating = migrating && Files.exists(checkpoint);
    return migrating;
  }
}
