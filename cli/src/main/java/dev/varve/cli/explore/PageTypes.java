package dev.varve.cli.explore;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.cli.io.ByteEncoding;
import dev.varve.cli.io.DataType;
import dev.varve.cli.io.EntryTypes;
import dev.varve.cli.io.Json;
import dev.varve.cli.store.Labels;
import dev.varve.cli.store.OpenStore;
import dev.varve.util.Printable;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * The types that the user has chosen for each keyspace, and the text of keys under them. Any key
 * that the page shows can be typed into it, also one that is not of its keyspace's type.
 */
final class PageTypes {
  /** Text that starts with this escape, which stands for no byte, is plain bytes under any type. */
  private static final String RAW = "\\&";

  private final Map<String, EntryTypes> chosen = new HashMap<>();

  void choose(JsonNode request) {
    chosen.put(
        request.path("keyspace").asText(),
        new EntryTypes(named(request.path("keyType")), named(request.path("valueType"))));
  }

  private static DataType named(JsonNode name) {
    return name.asText().isBlank() ? DataType.BYTES : DataType.named(name.asText());
  }

  JsonNode toJson() {
    return Json.array(
        chosen.entrySet(),
        each ->
            Json.object()
                .put("keyspace", each.getKey())
                .put("key", each.getValue().key().toString())
                .put("value", each.getValue().value().toString()));
  }

  /** A keyspace that is made anew under an old name may hold something else. */
  void keepOnly(Set<String> keyspaces) {
    chosen.keySet().retainAll(keyspaces);
  }

  Labels labels(OpenStore store) {
    return store.labels().wide().typed(name -> chosen.getOrDefault(name, EntryTypes.BYTES));
  }

  EntryTypes of(JsonNode request) {
    return chosen.getOrDefault(request.path("keyspace").asText(), EntryTypes.BYTES);
  }

  String show(JsonNode request, byte[] key) {
    DataType type = of(request).key();
    return type.tryFormat(key).orElseGet(() -> (type.isPlain() ? "" : RAW) + Printable.of(key));
  }

  byte[] key(JsonNode request) {
    return parse(of(request).key(), request.path("key").asText());
  }

  byte[] value(JsonNode request) {
    return parse(of(request).value(), request.path("value").asText());
  }

  private static byte[] parse(DataType type, String text) {
    return type.isPlain() || text.startsWith(RAW)
        ? ByteEncoding.ESCAPED.parse(text)
        : type.parse(text, ByteEncoding.ESCAPED::parse);
  }

  /** The start of a key, which for a tuple is its first parts. */
  byte[] prefix(JsonNode request, String field) {
    String text = request.path(field).asText();
    DataType type = of(request).key();
    return type.isPlain() || text.isEmpty() || text.startsWith(RAW)
        ? ByteEncoding.ESCAPED.parse(text)
        : type.parsePrefix(text, ByteEncoding.ESCAPED::parse);
  }
}
