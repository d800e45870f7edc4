package dev.varve.db;

import dev.varve.version.Lookup;
import dev.varve.version.ReadState;
import dev.varve.version.ReadView;
import dev.varve.version.VersionSet;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Which moment a reader sees: the latest, a snapshot's, or a transaction's. */
interface ReadViewSource {
  /**
   * The view of a pinned state. It builds the view first, and then checks that the snapshot is open
   * and the keyspace not dropped. Both are marked before their data may go, so a check that passes
   * proves the view whole.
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

  static ReadViewSource latest(VersionSet versions) {
    return (state, keyspace) -> {
      ReadView view = ReadView.latest(state, versions.lastSequence());
      keyspace.checkNotDropped();
      return view;
    };
  }
}
