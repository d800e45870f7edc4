package dev.varve.db;

import dev.varve.base.FormatStamp;
import dev.varve.disk.ReadableFile;
import dev.varve.manifest.Manifest;
import dev.varve.manifest.StoreDirectory;
import dev.varve.manifest.VersionEdit;
import dev.varve.memtable.Memtable;
import dev.varve.version.ReadState;
import dev.varve.version.Version;
import dev.varve.wal.LogReader;
import dev.varve.write.MemtableInserter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Rebuilds the memtable from the logs that a manifest lists. It remembers how far it has come, so a
 * read-only store can replay later what its writer has added since.
 */
final class LogReplay {
  final Memtable memtable;
  private final long flushedSequence;

  /** By the number of each log: where the last record that was replayed ends. */
  private final Map<Long, Long> replayed = new HashMap<>();

  private long droppedBytes;
  private volatile long logBytes;

  LogReplay(Manifest manifest, long memtableBytes) {
    flushedSequence = manifest.files().flushedSequence();
    memtable = new Memtable(memtableBytes);
    // The range deletions of format 1 go the way of new ones: through the memtable into a table.
    manifest.rangeDeletions().forEach(memtable::add);
    memtable.publish(flushedSequence);
  }

  /** Whether the writes of a later manifest's logs begin with those that have been replayed. */
  boolean canGoOnWith(VersionEdit files) {
    return files.flushedSequence() == flushedSequence
        && files.logs().stream()
            .map(VersionEdit.LogEntry::number)
            .toList()
            .containsAll(replayed.keySet());
  }

  /** Adds the records that are new to the memtable, which lies on top of this version. */
  void replay(StoreDirectory directory, List<VersionEdit.LogEntry> logs, Version version) {
    MemtableInserter inserter = MemtableInserter.ofRecovery(new ReadState(memtable, null, version));
    long bytes = 0;
    droppedBytes = 0;
    for (VersionEdit.LogEntry log : logs) {
      try (ReadableFile file = directory.openListed(directory.log(log.number()), false)) {
        // After a lost tail the next log would leave a hole in the history, so it is only checked.
        boolean follows = droppedBytes == 0;
        LogReader reader =
            new LogReader(file, log.number())
                .from(replayed.getOrDefault(log.number(), (long) FormatStamp.BYTES));
        long intact =
            reader.replay(
                log.syncedBytes(),
                batch -> {
                  if (follows) {
                    memtable.publish(inserter.insert(batch, memtable.lastSequence(), memtable));
                    replayed.put(log.number(), reader.position());
                  }
                });
        droppedBytes +=
            Math.max(reader.length(), log.sealedBytes()) - (follows ? intact : FormatStamp.BYTES);
        bytes += file.size();
      }
    }
    logBytes = bytes;
  }

  /** The torn tail that was left out. */
  long droppedBytes() {
    return droppedBytes;
  }

  /** The size of the logs. Any thread may ask. */
  long logBytes() {
    return logBytes;
  }
}
