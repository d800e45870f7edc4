package dev.varve.policy;

import dev.varve.base.KeySpan;
import java.util.List;

/**
 * What the policy knows of a table.
 *
 * @param bytes what a rewrite would write if nothing were dead
 * @param dead estimates of what a rewrite could leave out
 * @param readBytes what reads have touched of it that they would not have in a single run
 * @param hasOperands whether it has adds or appends, which become values only in a rewrite
 * @param hasLargeValues whether it needs so much heap that two such merges must not run at once
 * @param hasOnlyDeletedKeys whether scans skip it unread, so that it is worth more as it is
 */
public record TableStats(
    long number,
    KeySpan span,
    long bytes,
    List<Dead> dead,
    long readBytes,
    boolean hasOperands,
    boolean hasLargeValues,
    boolean hasOnlyDeletedKeys) {

  /** Why bytes are dead, which decides what it takes to drop them. */
  public enum Cause {
    /** Any rewrite drops them. */
    EXPIRED,
    /** They have expired under newer merge operands, and go only in a merge with those. */
    EXPIRED_UNDER_OPERANDS,
    /** Newer runs hide them. They go in a merge with those, or if each key is looked up there. */
    SHADOWED,
    /** The same, where it is mostly range deletions that hide them. */
    RANGE_DELETED,
    /** Tombstones and old versions, which go once nothing lies below. */
    TOMBSTONES
  }

  /** So many bytes of the table, and of the blobs that it refers to. */
  public record Dead(Cause cause, long bytes, long blobBytes) {}

  /** The causes overlap, so the largest counts. */
  public long deadBytes() {
    return dead.stream().mapToLong(each -> each.bytes + each.blobBytes).max().orElse(0);
  }

  public static long totalBytes(List<TableStats> tables) {
    long bytes = 0;
    for (TableStats table : tables) {
      bytes += table.bytes;
    }
    return bytes;
  }
}
