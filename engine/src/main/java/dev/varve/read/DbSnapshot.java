package dev.varve.read;

import dev.varve.api.Keyspace;
import dev.varve.api.Snapshot;
import dev.varve.api.StoreReader;
import dev.varve.version.ReadState;
import dev.varve.version.ReadView;
import dev.varve.version.SnapshotList;
import org.jspecify.annotations.Nullable;

/** Reads at a fixed sequence number. A snapshot holds no files: compaction keeps what it needs. */
public final class DbSnapshot extends KeyspaceReader implements Snapshot {
  /**
   * One entry in the {@link SnapshotList}. Every reader of the snapshot refers to this, so it
   * counts as abandoned only once they all are unreachable.
   */
  public static final class Pinned implements ReadViewSource {
    public final long sequence;
    public final OpenReads.Hold hold;

    /**
     * The time at which a transaction began, by which all its reads judge expiry. It is negative
     * for a plain snapshot, which uses the running clock.
     */
    public final long millis;

    /**
     * The tree as it was, for a read-only store. Its writer's compactions know nothing of this
     * snapshot, so later trees may lack what it sees.
     */
    private final @Nullable ReadState tree;

    public Pinned(OpenReads reads, boolean stopsTime) {
      SnapshotList snapshots = reads.versions.snapshots();
      ReadView view = snapshots.acquire();
      long taken = view.sequence();
      long time = -1;
      try {
        time = stopsTime ? snapshots.acquireTime(reads.clock) : -1;
        long frozen = time;
        this.hold =
            reads.hold(OpenReads.Kind.SNAPSHOT, this, () -> release(snapshots, taken, frozen));
      } catch (RuntimeException | Error e) {
        release(snapshots, taken, time);
        throw e;
      }
      this.sequence = taken;
      this.tree = reads.isReadOnly() ? view.state() : null;
      this.millis = time;
    }

    private static void release(SnapshotList snapshots, long sequence, long millis) {
      snapshots.release(sequence);
      snapshots.releaseTime(millis);
    }

    @Override
    public ReadView viewOf(ReadState state, KeyspaceData keyspace) {
      ReadView view = ReadView.at(tree != null ? tree : state, sequence);
      hold.checkOpen();
      return view;
    }
  }

  private final Pinned pinned;
  private final Runnable onClose;

  public DbSnapshot(
      OpenReads reads, KeyspaceData defaultKeyspace, Pinned pinned, Runnable onClose) {
    super(reads, defaultKeyspace, pinned, true);
    this.pinned = pinned;
    this.onClose = onClose;
  }

  @Override
  public StoreReader keyspace(Keyspace other) {
    return new KeyspaceReader(reads, sibling(other).keyspace, pinned, true);
  }

  @Override
  public void close() {
    if (pinned.hold.close("the snapshot is closed")) {
      onClose.run();
    }
  }
}
