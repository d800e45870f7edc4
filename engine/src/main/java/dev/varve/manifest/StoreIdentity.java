package dev.varve.manifest;

import dev.varve.base.ByteReader;
import dev.varve.base.ByteWriter;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Which store this is.
 *
 * @param id random, and new for each checkpoint or restored backup, since a copy goes its own way
 * @param source the store that it is a copy of, if it is one and that had an identity
 * @param sourceSequence it has the writes of its source up to this number
 */
public record StoreIdentity(UUID id, @Nullable UUID source, long sourceSequence) {
  /** For a store that is no copy. */
  public static StoreIdentity create() {
    return new StoreIdentity(UUID.randomUUID(), null, 0);
  }

  /** For a copy that has this store's writes up to the sequence number. */
  public StoreIdentity ofCopy(long sequence) {
    return new StoreIdentity(UUID.randomUUID(), id, sequence);
  }

  void encode(ByteWriter out) {
    out.putUuid(id);
    if (source != null) {
      out.putUuid(source);
      out.putVarint(sourceSequence);
    }
  }

  static StoreIdentity decode(ByteReader in) {
    UUID id = in.getUuid();
    return in.hasMore()
        ? new StoreIdentity(id, in.getUuid(), in.getVarint())
        : new StoreIdentity(id, null, 0);
  }
}
