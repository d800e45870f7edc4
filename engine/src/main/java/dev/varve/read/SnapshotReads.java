package dev.varve.read;

import dev.varve.api.Snapshot;
import dev.varve.base.StoredKey;

/** Reads at a fixed sequence number. A snapshot holds no files: compaction keeps what it needs. */
final class SnapshotReads extends Reads implements Snapshot {
  private final SnapshotHold hold;

  SnapshotReads(ReadPath path, SnapshotHold hold) {
    super(path, StoredKey.DEFAULT_KEYSPACE, hold::sequence, true);
    this.hold = hold;
  }

  @Override
  public void close() {
    hold.release();
  }
}
