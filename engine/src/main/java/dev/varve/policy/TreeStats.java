package dev.varve.policy;

import java.util.List;
import java.util.stream.Stream;

/**
 * A store as the policy sees it.
 *
 * @param runs those of level 0 from newest to oldest, and then every deeper level, empty or not
 * @param keyspaceBounds where the large keyspaces start and end, in order
 * @param memtableBytes the unit of all sizes, so that a tiny store behaves like a large one
 * @param roomBytes the most that a new merge may write
 * @param isIdle whether writes have paused
 */
public record TreeStats(
    List<Run> runs,
    List<byte[]> keyspaceBounds,
    long memtableBytes,
    long roomBytes,
    boolean isIdle) {
  public Stream<TableStats> tables() {
    return runs.stream().flatMap(run -> run.tables().stream());
  }

  public long bytes() {
    return tables().mapToLong(TableStats::bytes).sum();
  }

  public long deadBytes() {
    return tables().mapToLong(TableStats::deadBytes).sum();
  }

  public boolean isShortOfRoom() {
    return roomBytes < 2 * memtableBytes;
  }

  TreeStats within(long lessRoomBytes) {
    return new TreeStats(
        runs, keyspaceBounds, memtableBytes, Math.min(roomBytes, lessRoomBytes), isIdle);
  }

  /** What a table costs however empty it is: a file, a sync and a commit, counted in bytes. */
  long bytesPerTable() {
    return Math.min(64 << 10, memtableBytes / 8);
  }
}
