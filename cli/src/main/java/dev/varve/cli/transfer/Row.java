package dev.varve.cli.transfer;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.Inspector;
import dev.varve.api.Entry;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.api.StoreAccess;
import dev.varve.base.Deadlines;
import dev.varve.cli.io.EntryTypes;
import dev.varve.cli.io.Json;
import dev.varve.cli.store.OpenStore;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * One entry on its way into or out of a store. The keyspace's name is empty for the store's own.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Row(String keyspace, byte[] key, byte[] value, long deadline) {
  public static Row of(String keyspace, Entry entry) {
    return new Row(
        keyspace,
        entry.key(),
        entry.value(),
        entry.expiresAt().map(Instant::toEpochMilli).orElse(Deadlines.NEVER));
  }

  /** The key's entry, if it has one. */
  public static Optional<Row> find(
      OpenStore store, String keyspaceName, StoreAccess keyspace, byte[] key) {
    Inspector.Found now = store.inspector().find(keyspace, key);
    return Optional.ofNullable(now.value())
        .map(value -> new Row(keyspaceName, key, value, now.deadline()));
  }

  /** Passes each entry of a keyspace to the consumer, in key order. */
  static void forEach(OpenStore store, String name, Consumer<Row> rows) {
    try (Scan scan = store.existing(name).scan(KeyRange.all())) {
      scan.forEach(entry -> rows.accept(of(name, entry)));
    }
  }

  /** Its line in JSON Lines. */
  public ObjectNode toJson(EntryTypes types, boolean hex) {
    ObjectNode json = Json.object();
    if (!keyspace.isEmpty()) {
      json.put("keyspace", keyspace);
    }
    types.putValue(types.putKey(json, key, hex), key, value, hex);
    return deadline == Deadlines.NEVER
        ? json
        : json.put("expires", Instant.ofEpochMilli(deadline).toString());
  }
}
