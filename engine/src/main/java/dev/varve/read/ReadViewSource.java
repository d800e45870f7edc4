package dev.varve.read;

import dev.varve.base.KeySpan;
import dev.varve.version.ReadState;
import dev.varve.version.ReadView;
import dev.varve.version.VersionSet;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Which moment a reader sees: the latest, or a snapshot's. */
public interface ReadViewSource {
  /** Told what a reader has relied on, so that it can check later whether that has changed. */
  interface Observer {
    /** The lookup's result can still be read. */
    void noteLookup(Lookup lookup, boolean present);

    void noteSpan(KeySpan span);

    void noteDeadline(byte[] storedKey, long deadline);
  }

  /**
   * The view of a pinned state. It builds the view first, and then checks that the snapshot is open
   * and the keyspace not dropped. A snapshot is marked closed, and a keyspace dropped, before
   * compaction may remove their data. So if the check passes, nothing is missing from the view.
   */
  ReadView viewOf(ReadState state, KeyspaceData keyspace);

  /** The clock by which keys expire for this reader, given the store's. */
  default LongSupplier clock(LongSupplier storeClock) {
    return storeClock;
  }

  default @Nullable Observer observer() {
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
