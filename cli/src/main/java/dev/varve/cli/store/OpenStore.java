package dev.varve.cli.store;

import dev.varve.Inspector;
import dev.varve.Inspector.MemtableContents;
import dev.varve.Varve;
import dev.varve.api.StoreAccess;
import dev.varve.cli.io.ByteEncoding;
import dev.varve.cli.io.UserError;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A store with the way into it. A keyspace's name is empty for the store's own keys. */
public final class OpenStore {
  private final Varve db;
  private final Inspector inspector;

  public OpenStore(Varve db) {
    this.db = db;
    this.inspector = new Inspector(db);
  }

  public Varve db() {
    return db;
  }

  public Inspector inspector() {
    return inspector;
  }

  /** A misspelt name must not look like an empty keyspace, nor create one. */
  public StoreAccess existing(String keyspace) {
    List<String> names = keyspace.isEmpty() ? List.of() : db.keyspaces();
    if (!keyspace.isEmpty() && !names.contains(keyspace)) {
      throw new UserError(
          "there is no keyspace %s; the store has %s"
              .formatted(
                  ByteEncoding.quote(keyspace),
                  names.isEmpty() ? "none" : ByteEncoding.quoteAll(names)));
    }
    return creating(keyspace);
  }

  public StoreAccess creating(String keyspace) {
    return keyspace.isEmpty() ? db : db.keyspace(keyspace);
  }

  /** The empty name first. */
  public List<String> allKeyspaces() {
    return Stream.concat(Stream.of(""), db.keyspaces().stream()).toList();
  }

  /** The versions in both memtables. */
  public int versionsInMemory() {
    return inspector.active(0).versions()
        + inspector.frozen(0).map(MemtableContents::versions).orElse(0);
  }

  public Labels labels() {
    return new Labels(
        db.keyspaces().stream()
            .collect(Collectors.toMap(name -> db.keyspace(name).id(), name -> name)));
  }

  /** As {@link Varve#verify}, adding up the size of the files that have passed. */
  public void verify(AtomicLong bytes) {
    inspector.verify(bytes::addAndGet);
  }
}
