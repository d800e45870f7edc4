package dev.varve.error;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.util.Printable;

/**
 * A transaction could not commit, since something that it read has changed. It wrote nothing, and
 * the store is sound: run it again.
 */
public final class ConflictException extends VarveException {
  private static final long serialVersionUID = 1;

  /** The name of the key's keyspace. */
  private final String keyspace;

  /** The key that changed. */
  private final byte[] key;

  /** A conflict on this key. The store's own keys have the empty keyspace name. */
  public ConflictException(String keyspace, byte[] key) {
    super(
        "the key %s%s has changed since the transaction began"
            .formatted(
                Printable.quoted(key),
                keyspace.isEmpty()
                    ? ""
                    : " of the keyspace " + Printable.quoted(keyspace.getBytes(UTF_8))));
    this.keyspace = keyspace;
    this.key = key.clone();
  }

  /** The name of the key's keyspace; empty for the store's own keys. */
  public String keyspace() {
    return keyspace;
  }

  /**
   * The key that was written, deleted or has expired. For a range deletion, it is the first key of
   * that range that was read.
   */
  public byte[] key() {
    return key.clone();
  }
}
