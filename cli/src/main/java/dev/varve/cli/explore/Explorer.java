package dev.varve.cli.explore;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.Inspector;
import dev.varve.api.StoreAccess;
import dev.varve.api.TableInfo;
import dev.varve.base.Printable;
import dev.varve.base.StoredKey;
import dev.varve.cli.experiment.AbsentKeys;
import dev.varve.cli.experiment.CrashRecovery;
import dev.varve.cli.experiment.KeyAxis;
import dev.varve.cli.experiment.KeyGenerator;
import dev.varve.cli.experiment.TextbookFilter;
import dev.varve.cli.experiment.TracedLookup;
import dev.varve.cli.io.ByteEncoding;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.UserError;
import dev.varve.cli.store.OpenStore;
import dev.varve.cli.store.ScratchStore;
import dev.varve.cli.store.Target;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** What the page can ask for. One action runs at a time, as a scratch store is for one thread. */
final class Explorer {
  private static final int MAX_FILL = 20_000;
  private static final int COMPARED_KEYS = 1000;
  private static final int SHOWN_ABSENT_WORDS = 60;

  private final Target target;
  private final KeyGenerator generator;
  private final Overview overview;
  private int falsePositivesFound;

  Explorer(Target target, KeyGenerator generator) {
    this.target = target;
    this.generator = generator;
    this.overview = new Overview(target);
    store(); // A store that does not open is refused before there is a page.
  }

  synchronized JsonNode act(String action, JsonNode request) {
    return switch (action) {
      case "state" -> overview.toJson();
      case "get" -> get(request);
      case "false-positive" ->
          Json.object()
              .put("key", Printable.of(absentKeys(request).falsePositive(falsePositivesFound++)));
      case "compare" -> compare(request);
      case "table" ->
          TableDetail.of(
              store(),
              target.directory(),
              request.path("name").asText(),
              request.path("page").asInt(),
              request.path("partition").asInt());
      case "bloom" -> bloom(request);
      default -> change(action, request);
    };
  }

  private JsonNode change(String action, JsonNode request) {
    if (!(target instanceof ScratchStore scratch)) {
      throw new UserError("this store is open read-only");
    }
    ObjectNode extra = Json.object();
    switch (action) {
      case "put" -> keyspace(request).put(bytes(request, "key"), bytes(request, "value"));
      case "delete" -> keyspace(request).delete(bytes(request, "key"));
      case "fill" -> fill(request);
      case "flush" -> store().db().flush();
      case "step" -> scratch.step();
      case "compact" -> store().db().compact();
      case "refilter" -> scratch.refilter(request.path("bitsPerKey").asDouble(Double.NaN));
      case "crash" ->
          extra.set(
              "replay",
              CrashRecovery.afterCrash(scratch, request.path("torn").asBoolean()).log().toJson());
      default -> throw new UserError("there is no action " + ByteEncoding.quote(action));
    }
    return extra.setAll(overview.toJson());
  }

  private void fill(JsonNode request) {
    long count = request.path("count").asLong();
    UserError.check(
        count >= 1 && count <= MAX_FILL, Screen.format("a fill is from 1 to %,d keys", MAX_FILL));
    generator.fill(target, request.path("keyspace").asText(), count, new AtomicLong());
  }

  private JsonNode get(JsonNode request) {
    byte[] key = bytes(request, "key");
    TracedLookup traced =
        TracedLookup.of(store(), keyspace(request), key, request.path("filters").asBoolean(true));
    byte[] value = traced.lookup().value();
    return traced
        .toJson()
        .put("key", Printable.quoted(key))
        .put("value", value == null ? null : Printable.quoted(value))
        .put(
            "position",
            new KeyAxis(store().inspector())
                .position(StoredKey.of(Inspector.idOf(keyspace(request)), key)));
  }

  private JsonNode compare(JsonNode request) {
    long keys = store().db().tables().stream().mapToLong(TableInfo::keys).sum();
    return Json.of(absentKeys(request).compare(COMPARED_KEYS))
        .put("bitsPerKey", 8.0 * store().db().stats().filterBytes() / keys);
  }

  private AbsentKeys absentKeys(JsonNode request) {
    return new AbsentKeys(store(), keyspace(request));
  }

  /** The page keeps the words, so each visitor has a filter of their own. */
  private static JsonNode bloom(JsonNode request) {
    TextbookFilter filter =
        new TextbookFilter(request.path("bits").asInt(), request.path("hashes").asInt());
    request.path("words").forEach(word -> filter.add(word.asText()));
    List<String> asked =
        Stream.concat(
                Stream.of(request.path("ask").asText()),
                TextbookFilter.ABSENT_WORDS.stream().limit(SHOWN_ABSENT_WORDS))
            .toList();
    return filter
        .toJson(asked)
        .set(
            "suggestions",
            Json.strings(
                LongStream.range(filter.size(), filter.size() + 5L)
                    .mapToObj(KeyGenerator::key)
                    .toList()));
  }

  private OpenStore store() {
    return target.open(Target.Intent.READ);
  }

  private StoreAccess keyspace(JsonNode request) {
    return store().existing(request.path("keyspace").asText());
  }

  /** Typed as the page shows them, so that any key on the page can be looked up. */
  private static byte[] bytes(JsonNode request, String field) {
    return ByteEncoding.ESCAPED.parse(request.path(field).asText());
  }
}
