package dev.varve.db;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.base.Printable;

/** One keyspace of an open store, which all its readers and writers share. */
final class KeyspaceData {
  final int id;
  final String name;

  private volatile boolean dropped;

  /** The store's own keys have the empty name, and cannot be dropped. */
  KeyspaceData(int id, String name) {
    this.id = id;
    this.name = name;
  }

  void setDropped(boolean isDropped) {
    dropped = isDropped;
  }

  void checkNotDropped() {
    if (dropped) {
      throw new IllegalStateException(
          "the keyspace " + Printable.quoted(name.getBytes(UTF_8)) + " has been dropped");
    }
  }
}
