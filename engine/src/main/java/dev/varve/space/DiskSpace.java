package dev.varve.space;

import dev.varve.compaction.Room;
import dev.varve.compaction.TargetSizes;
import dev.varve.manifest.StoreDirectory;
import dev.varve.memtable.Memtable;
import dev.varve.version.BlobFileUsage;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import dev.varve.version.VersionSet;
import org.jspecify.annotations.Nullable;

/**
 * Shares out the free space of a store's disk, so that the store never fills it to the last byte.
 * In an LSM tree a deletion takes space before it gives any back, so a store on a full disk could
 * not delete its way out.
 *
 * <p>Puts must leave the <em>headroom</em> free: room to flush the memtables, room to rewrite the
 * largest table and blob file, and some slack. Deletions may use most of the slack. Compactions may
 * use all but the room for the flush.
 */
public final class DiskSpace implements Room {
  private static final long MIN_SLACK_BYTES = 16 << 10;

  private final StoreDirectory directory;
  private final VersionSet versions;
  private final TargetSizes sizes;

  /** What running compactions may write. */
  private volatile long reservedBytes;

  /** Until the store has taken this many bytes in all, writes need not ask the disk. */
  private volatile long checkedUpTo = -1;

  // These take a walk over all tables, so they are kept until the version changes.
  private @Nullable Version measured;
  private long storeBytes;
  private long largestTableBytes;

  public DiskSpace(StoreDirectory directory, VersionSet versions, TargetSizes sizes) {
    this.directory = directory;
    this.versions = versions;
    this.sizes = sizes;
  }

  public long freeBytes() {
    return directory.disk().freeBytes(directory.path());
  }

  /** At most what flushing the memtables would write. */
  public long unflushedBytes() {
    return versions.current().memtables().stream().mapToLong(Memtable::entryBytes).sum();
  }

  /**
   * A quarter of a small store, then half a memtable, and from 25 memtables on a fiftieth of the
   * store.
   */
  public synchronized long slackBytes() {
    Version version = versions.current().version();
    if (!version.equals(measured)) {
      storeBytes =
          version.bytes()
              + version.blobFiles().stream().mapToLong(usage -> usage.file().bytes()).sum();
      largestTableBytes =
          version.tables().stream().mapToLong(TableFile::bytes).max().orElse(0)
              + version.blobFiles().stream().mapToLong(BlobFileUsage::liveBytes).max().orElse(0);
      measured = version;
    }
    long bytes = storeBytes + unflushedBytes();
    return MIN_SLACK_BYTES + Math.min(bytes / 4, Math.max(sizes.memtableBytes() / 2, bytes / 50));
  }

  public synchronized long headroomBytes(boolean forDeletions) {
    long slack = slackBytes();
    return unflushedBytes() + largestTableBytes + (forDeletions ? slack / 4 : slack);
  }

  @Override
  public long availableBytes() {
    long room = roomForCompaction(freeBytes());
    if (isTight(room)) {
      // The inputs of the last compaction may still be there.
      versions.obsoleteFiles().deleteUnused();
      room = roomForCompaction(freeBytes());
    }
    return room;
  }

  /** Whether a merge of the whole store might not fit. */
  private synchronized boolean isTight(long room) {
    return room < storeBytes + headroomBytes(false);
  }

  /** True if an earlier {@link #admits} has covered the writes up to this total. */
  public boolean hasChecked(long totalBytes) {
    return totalBytes <= checkedUpTo;
  }

  /**
   * Whether a write of this size leaves the headroom. It goes to the disk twice: to the log, and to
   * a table.
   */
  public synchronized boolean admits(
      long freeBytes, long bytes, boolean onlyDeletes, long totalBytes) {
    long left = freeBytes - reservedBytes - 2 * bytes;
    long surplus = left - headroomBytes(false);
    // A tiny write takes several times its size, with its record's header and its entry's.
    checkedUpTo = surplus < 0 ? -1 : totalBytes + Math.min(sizes.memtableBytes() / 8, surplus / 16);
    return left >= headroomBytes(onlyDeletes);
  }

  public long reservedBytes() {
    return reservedBytes;
  }

  private synchronized long roomForCompaction(long freeBytes) {
    return Math.max(0, freeBytes - reservedBytes - unflushedBytes() - slackBytes() / 8);
  }

  @Override
  public synchronized void reserve(long bytes) {
    reservedBytes = Math.addExact(reservedBytes, bytes);
    forgetCheck();
  }

  public synchronized void forgetCheck() {
    checkedUpTo = -1;
  }
}
