package dev.varve.version;

import dev.varve.memtable.Memtable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a read needs, replaced as a whole: RocksDB's <em>SuperVersion</em>.
 *
 * @param active the memtable that takes writes
 * @param frozen the memtable before that, while it is being flushed
 * @param memtables those two, from newest to oldest
 */
public record ReadState(
    Memtable active, @Nullable Memtable frozen, List<Memtable> memtables, Version version) {
  public ReadState(Memtable active, @Nullable Memtable frozen, Version version) {
    this(active, frozen, frozen == null ? List.of(active) : List.of(active, frozen), version);
  }

  /** A version with nothing in memory above it. */
  public static ReadState ofTables(Version version) {
    return new ReadState(new Memtable(0), null, version);
  }
}
