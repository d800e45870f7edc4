package dev.varve.cli.transfer;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.Inspector;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.api.StoreAccess;
import dev.varve.base.Deadlines;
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
  /** The entry with its deadline, which a scan does not give. Empty if it has expired since. */
  public static Optional<Row> of(
      OpenStore store, String keyspaceName, StoreAccess keyspace, byte[] key) {
    Inspector.Found now = store.inspector().find(keyspace, key);
    return Optional.ofNullable(now.value())
        .map(value -> new Row(keyspaceName, key, value, now.deadline()));
  }

  /** Passes each entry of a keyspace to the consumer, in key order. */
  static void forEach(OpenStore store, String name, Consumer<Row> rows) {
    StoreAccess keyspace = store.existing(name);
    try (Scan scan = keyspace.scan(KeyRange.all())) {
      scan.forEach(entry -> of(store, name, keyspace, entry.key()).ifPresent(rows));
    }
  }

  /** Its line in JSON Lines. */
  public ObjectNode toJson(boolean hex) {
    ObjectNode json = Json.object();
    if (!keyspace.isEmpty()) {
      json.put("keyspace", keyspace);
    }
    Json.putBytes(Json.putBytes(json, "key", key, hex), "value", value, hex);
    return deadline == Deadlines.NEVER
        ? json
        : json.put("expires", Instant.ofEpochMilli(deadline).toString());
  }
}
