package dev.varve.batch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.base.Printable;
import dev.varve.base.StoredKey;

/** What a batch or a read needs to know of a keyspace. Ids are never used twice. */
public final class KeyspaceId {
  /** Holds the names of the others. It sorts last. */
  public static final int DIRECTORY = Integer.MAX_VALUE;

  /** Every store's, and never dropped. */
  public static final KeyspaceId DEFAULT = new KeyspaceId(StoredKey.DEFAULT_KEYSPACE, "");

  /** Implemented by the store's own keyspaces. */
  public interface Holder {
    KeyspaceId id();
  }

  private final int number;
  private final String name;
  private volatile boolean dropped;

  public KeyspaceId(int number, String name) {
    this.number = number;
    this.name = name;
  }

  public static KeyspaceId of(Object keyspace) {
    if (requireNonNull(keyspace, "keyspace") instanceof Holder holder) {
      return holder.id();
    }
    throw new IllegalArgumentException("a keyspace must come from Varve.keyspace");
  }

  public int number() {
    return number;
  }

  public String name() {
    return name;
  }

  public void markDropped(boolean isDropped) {
    dropped = isDropped;
  }

  public void checkNotDropped() {
    if (dropped) {
      throw new IllegalStateException(
          "the keyspace " + Printable.quoted(name.getBytes(UTF_8)) + " has been dropped");
    }
  }
}
