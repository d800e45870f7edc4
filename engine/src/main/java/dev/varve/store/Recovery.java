package dev.varve.store;

import dev.varve.base.FormatStamp;
import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;
import dev.varve.memtable.Memtable;
import dev.varve.task.Health;
import dev.varve.tree.Levels;
import dev.varve.tree.Manifest;
import dev.varve.tree.ManifestFile;
import dev.varve.tree.OpenTables;
import dev.varve.tree.StoreDirectory;
import dev.varve.wal.LogReader;
import dev.varve.write.Batches;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/**
 * What a directory holds, rebuilt in memory. Finding it out writes nothing, so a store that is
 * refused stays as it was.
 *
 * <p>None of it is known to be durable, as a killed process leaves its page cache behind. The store
 * must flush the memtable and commit a fresh manifest before it deletes or acknowledges anything.
 *
 * @param manifest the manifest, with its next file number past every leftover file
 * @param replayed the writes in the logs
 * @param droppedLogBytes the torn tail that was left out
 * @param leftovers the files that the fresh manifest will not list
 */
record Recovery(
    Manifest manifest,
    Levels levels,
    Memtable replayed,
    long droppedLogBytes,
    List<Path> leftovers) {

  static Recovery read(StoreDirectory directory, OpenTables tables, long memtableBytes) {
    Manifest manifest =
        Premises.holdsStore(directory) ? ManifestFile.read(directory) : Manifest.EMPTY;
    Levels levels = tables.openAll(manifest);

    Memtable memtable = new Memtable(memtableBytes);
    AtomicLong sequence = new AtomicLong(manifest.flushedSequence());
    long dropped = 0;
    for (Manifest.LogEntry log : manifest.logs()) {
      try (ReadableFile file = directory.openListed(directory.log(log.number()), false)) {
        // After a lost tail the next log would leave a hole in the history, so it is only checked.
        boolean follows = dropped == 0;
        long intact =
            new LogReader(file, log.number())
                .replay(
                    log.syncedBytes(),
                    batch -> {
                      if (follows) {
                        sequence.set(Batches.apply(batch, sequence.get(), memtable));
                      }
                    });
        dropped +=
            Math.max(file.size(), log.sealedBytes()) - (follows ? intact : FormatStamp.BYTES);
      }
    }

    if (dropped > 0) {
      Health.LOG.log(
          System.Logger.Level.WARNING,
          "the log in {0} ended in {1} bytes that are torn and not known to have been synced; they are left out",
          directory.path(),
          dropped);
    }

    Set<String> live =
        manifest.tables().stream()
            .map(table -> StoreDirectory.tableName(table.number()))
            .collect(Collectors.toSet());
    List<Path> leftovers = new ArrayList<>();
    long nextFileNumber = manifest.nextFileNumber();
    for (String name : directory.disk().list(directory.path())) {
      OptionalLong number = StoreDirectory.numberOf(name);
      if (number.isPresent() && !live.contains(name)) {
        checkManifestIsCurrent(directory, manifest, name, number.getAsLong());
        leftovers.add(directory.file(name));
        nextFileNumber = Math.max(nextFileNumber, number.getAsLong() + 1);
      }
    }
    return new Recovery(
        manifest.withNextFileNumber(nextFileNumber), levels, memtable, dropped, leftovers);
  }

  long lastSequence() {
    return Math.max(levels.flushedSequence(), replayed.lastSequence());
  }

  /** A log gets records only once a manifest lists it, so no crash leaves a later one with any. */
  private static void checkManifestIsCurrent(
      StoreDirectory directory, Manifest manifest, String name, long number) {
    if (number >= manifest.nextFileNumber() && name.equals(StoreDirectory.logName(number))) {
      try (ReadableFile log = directory.disk().open(directory.file(name), false)) {
        if (log.size() > FormatStamp.BYTES) {
          throw new CorruptionException(
              directory.file(StoreDirectory.MANIFEST), 0, "it is older than the writes in " + name);
        }
      }
    }
  }
}
