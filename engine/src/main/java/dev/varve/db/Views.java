package dev.varve.db;

import dev.varve.version.Lookup;
import dev.varve.version.ReadState;
import dev.varve.version.ReadView;
import dev.varve.version.VersionSet;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Which moment a reader sees: the latest, a snapshot's, or a transaction's. */
interface Views {
  /**
   * The view of a pinned state. Any checks come last: a snapshot is marked as closed before its
   * versions may go, and a keyspace as dropped before its keys do.
   */
  ReadView viewOf(ReadState state, KeyspaceData keyspace);

  /** The clock by which keys expire for this reader, given the store's. */
  default LongSupplier clock(LongSupplier storeClock) {
    return storeClock;
  }

  /** Told of each lookup while its result can still be read. */
  default void noteLookup(Lookup lookup, boolean present) {}

  /** Where a transaction notes what its cursors read. */
  default @Nullable ReadSet readSet() {
    return null;
  }

  static Views latest(VersionSet versions) {
    return (state, keyspace) -> {
      ReadView view = ReadView.latest(state, versions.lastSequence());
      keyspace.checkNotDropped();
      return view;
    };
  }
}
