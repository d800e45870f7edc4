package dev.varve.cli.explore;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.api.Cursor;
import dev.varve.api.KeyRange;
import dev.varve.api.StoreReader;
import dev.varve.base.Keys;
import dev.varve.cli.io.DataType;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.UserError;
import dev.varve.util.Printable;
import java.io.IOException;
import java.io.StringWriter;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The live entries of a keyspace a page at a time, and one value in a chosen form. */
final class Listing {
  private static final int ENTRIES_PER_PAGE = 50;
  private static final int PREVIEW_BYTES = 100;
  private static final int VALUE_PAGE_BYTES = 64 << 10;
  private static final int MAX_JSON_BYTES = 4 << 20;
  private static final int HEX_LINE_BYTES = 16;

  private Listing() {}

  /**
   * The keys that have the prefix and lie in the range, from the key {@code start} on. An empty
   * field sets no bound.
   */
  static JsonNode page(StoreReader reader, PageTypes types, JsonNode request) {
    byte[] until = types.prefix(request, "until");
    byte[] start =
        Stream.of("prefix", "from", "start")
            .map(field -> types.prefix(request, field))
            .max(Keys::compare)
            .orElseThrow();
    ObjectNode json = Json.object();
    ArrayNode entries = json.putArray("entries");
    try (Cursor cursor = reader.cursor(KeyRange.prefix(types.prefix(request, "prefix")))) {
      for (cursor.seek(start);
          cursor.isValid() && (until.length == 0 || Keys.compare(cursor.key(), until) < 0);
          cursor.next()) {
        if (entries.size() == ENTRIES_PER_PAGE) {
          return json.put("next", types.show(request, cursor.key()));
        }
        entries
            .addObject()
            .put("key", types.show(request, cursor.key()))
            .put("preview", types.of(request).value().label(cursor.value(), PREVIEW_BYTES))
            .put("expires", cursor.expiresAt().map(Instant::toString).orElse(null));
      }
    }
    return json.putNull("next");
  }

  static JsonNode value(byte @Nullable [] value, DataType type, JsonNode request) {
    if (value == null) {
      throw new UserError("that key is absent now");
    }
    String form = request.path("form").asText();
    int pages =
        form.equals("json")
            ? 1
            : Math.max(1, (value.length + VALUE_PAGE_BYTES - 1) / VALUE_PAGE_BYTES);
    int page = Math.max(0, Math.min(pages - 1, request.path("page").asInt()));
    ObjectNode json =
        Json.object().put("bytes", value.length).put("page", page).put("pages", pages);
    if (form.equals("text") && !type.isPlain() && pages == 1) {
      try {
        return json.put("text", type.format(value));
      } catch (IllegalArgumentException e) {
        json.put("problem", "It is shown as bytes, since " + e.getMessage());
      }
    }
    int from = page * VALUE_PAGE_BYTES;
    int to = Math.min(value.length, from + VALUE_PAGE_BYTES);
    return switch (form) {
      case "json" -> asJson(value, json);
      case "hex" ->
          json.put(
              "text",
              IntStream.iterate(from, at -> at < to, at -> at + HEX_LINE_BYTES)
                  .mapToObj(
                      at ->
                          HexFormat.of().toHexDigits(at)
                              + "  "
                              + HexFormat.ofDelimiter(" ")
                                  .formatHex(value, at, Math.min(to, at + HEX_LINE_BYTES)))
                  .collect(Collectors.joining("\n")));
      // A line's end is shown as the byte that it is, and also ends the line.
      default ->
          json.put(
              "text",
              Printable.of(
                      Arrays.copyOfRange(
                          value, characterStart(value, from), characterStart(value, to)))
                  .replaceAll("(?<!\\\\)((?:\\\\\\\\)*\\\\x0a)", "$1\n"));
    };
  }

  private static int characterStart(byte[] text, int at) {
    int start = at;
    while (start > Math.max(0, at - 3) && start < text.length && (text[start] & 0xC0) == 0x80) {
      start--;
    }
    return start;
  }

  /** Token by token, so that a number keeps all its digits. */
  private static JsonNode asJson(byte[] value, ObjectNode json) {
    if (value.length > MAX_JSON_BYTES) {
      return json.put("problem", "It is too long to lay out as JSON. Choose Text.");
    }
    StringWriter text = new StringWriter();
    try (JsonParser in = Json.FACTORY.createParser(value);
        JsonGenerator out = Json.FACTORY.createGenerator(text).useDefaultPrettyPrinter()) {
      for (JsonToken token = in.nextToken(); token != null; token = in.nextToken()) {
        if (token.isNumeric()) {
          out.writeNumber(in.getText());
        } else {
          out.copyCurrentEvent(in);
        }
      }
    } catch (IOException e) {
      return json.put(
          "problem",
          "It is not JSON: "
              + (e instanceof JsonProcessingException parsing
                  ? Json.problemOf(parsing)
                  : "it is not text"));
    }
    return json.put("text", text.toString());
  }
}
