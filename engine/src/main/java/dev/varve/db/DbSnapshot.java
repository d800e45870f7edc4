package dev.varve.db;

import dev.varve.api.Keyspace;
import dev.varve.api.Snapshot;
import dev.varve.api.StoreReader;
import dev.varve.base.StoredKey;
import dev.varve.version.ReadState;
import dev.varve.version.ReadView;
import dev.varve.version.SnapshotList;

/** Reads at a fixed sequence number. A snapshot holds no files: compaction keeps what it needs. */
final class DbSnapshot extends DbReader implements Snapshot {
  private final long sequence;
  private final OpenReads.Hold hold;

  DbSnapshot(OpenReads reads) {
    super(reads, StoredKey.DEFAULT_KEYSPACE);
    SnapshotList snapshots = reads.versions.snapshots();
    long taken = snapshots.acquire();
    this.sequence = taken;
    try {
      this.hold = reads.holdForSnapshot(this, () -> snapshots.release(taken));
    } catch (OutOfMemoryError e) {
      snapshots.release(taken);
      throw e;
    }
  }

  @Override
  ReadView viewOf(ReadState state) {
    ReadView view = ReadView.at(state, sequence);
    hold.checkOpen();
    return view;
  }

  @Override
  DbSnapshot snapshot() {
    return this;
  }

  @Override
  public StoreReader keyspace(Keyspace other) {
    return new DbReader(reads, KeyspaceHandle.of(other, reads).id(), this, true);
  }

  @Override
  public void close() {
    hold.close("the snapshot is closed");
  }
}
