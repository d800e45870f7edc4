package dev.varve.read;

import dev.varve.api.Keyspace;
import dev.varve.api.Snapshot;
import dev.varve.api.StoreReader;
import dev.varve.batch.KeyspaceId;
import java.util.function.Consumer;

/** Reads at a fixed moment. A snapshot holds no files: compaction keeps what it needs. */
final class SnapshotReads extends Reads implements Snapshot {
  private final ReadPath path;
  private final SnapshotHold hold;
  private final Consumer<KeyspaceId> ownershipCheck;

  SnapshotReads(ReadPath path, SnapshotHold hold, Consumer<KeyspaceId> ownershipCheck) {
    super(path, KeyspaceId.DEFAULT, hold, true);
    this.path = path;
    this.hold = hold;
    this.ownershipCheck = ownershipCheck;
  }

  @Override
  public StoreReader keyspace(Keyspace keyspace) {
    KeyspaceId id = KeyspaceId.of(keyspace);
    ownershipCheck.accept(id);
    return new Reads(path, id, hold, true);
  }

  @Override
  public void close() {
    hold.release();
  }
}
