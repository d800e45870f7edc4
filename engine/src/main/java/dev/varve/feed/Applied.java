package dev.varve.feed;

import dev.varve.base.ByteReader;
import dev.varve.base.ByteWriter;
import dev.varve.base.StoredKey;
import dev.varve.wal.BatchWriter;
import dev.varve.wal.Position;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The last commit that a standby has from its source. It is an entry of the standby's tree.
 *
 * @param holder the store that applied it. A copy of that store inherits the entry
 */
public record Applied(UUID source, Position position, UUID holder) {
  public void addTo(BatchWriter batch) {
    ByteWriter out = new ByteWriter(64);
    out.putUuid(source);
    position.encode(out);
    out.putUuid(holder);
    batch.add(StoredKey.NAMES_KEYSPACE, FeedKeys.APPLIED, out.toArray());
  }

  /** Null if the store has none. */
  public static @Nullable Applied read(ChangeFeeds feeds) {
    byte[] value = feeds.entries.get(FeedKeys.APPLIED);
    if (value == null) {
      return null;
    }
    ByteReader in = new ByteReader(value, 0, value.length);
    return new Applied(in.getUuid(), Position.decode(in), in.getUuid());
  }
}
