package dev.varve.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.util.Printable;

/**
 * The identity of a keyspace and whether it has been dropped, shared by all its readers and
 * writers. It holds no keys: all keyspaces share one tree, with their id in front of each key.
 */
public final class KeyspaceData {
  public final int id;
  public final String name;

  private volatile boolean dropped;

  /** The store's own keys have the empty name, and cannot be dropped. */
  public KeyspaceData(int id, String name) {
    this.id = id;
    this.name = name;
  }

  public void setDropped(boolean isDropped) {
    dropped = isDropped;
  }

  public void checkNotDropped() {
    if (dropped) {
      throw new IllegalStateException(
          "the keyspace " + Printable.quoted(name.getBytes(UTF_8)) + " has been dropped");
    }
  }
}
