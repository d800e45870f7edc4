package dev.varve.cli.transfer;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.TextFile;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.function.ObjLongConsumer;

/**
 * Cuts a JSON array into its elements, one at a time. Each loses the white space between its
 * tokens, so that the file's indentation and line endings do not end up in a stored value.
 */
final class JsonArray {
  private static final JsonFactory PLAIN = new JsonFactory();

  private JsonArray() {}

  /** Passes on each element with its line. An IllegalArgumentException makes it a bad row. */
  static void forEachObject(TextFile file, ObjLongConsumer<String> objects, BadRows bad) {

    long line = 1;
    long element = 0;
    try (JsonParser json = Json.FACTORY.createParser(file)) {
      json.nextToken();
      for (JsonToken token = json.nextToken();
          token != JsonToken.END_ARRAY;
          token = json.nextToken()) {
        line = json.currentTokenLocation().getLineNr();
        file.startRow(line);
        element++;
        try {
          if (token != JsonToken.START_OBJECT) {
            json.skipChildren();
            throw new IllegalArgumentException(
                "each element of the array must be an object, such as {\"key\":\"k\",\"value\":\"v\"}");
          }
          objects.accept(compact(json), line);
        } catch (IllegalArgumentException e) {
          bad.reject(line, "element " + element + ": " + e.getMessage());
        }
      }
      if (json.nextToken() != null) {
        throw file.error(json.currentTokenLocation().getLineNr(), "there is more after the array");
      }
    } catch (JsonProcessingException e) {
      throw file.error(
          e.getLocation() != null ? e.getLocation().getLineNr() : line,
          "this is not one whole JSON array: %s%s"
              .formatted(
                  Json.problemOf(e),
                  element == 0
                      ? "; if it is no JSON, give another --format, such as keys"
                      : "; it goes wrong in or just after element " + element));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads to the end of the object that the parser is at the start of. Numbers stay as written. */
  private static String compact(JsonParser json) throws IOException {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = PLAIN.createGenerator(text)) {
      out.copyCurrentEvent(json);
      while (!out.getOutputContext().inRoot()) {
        if (json.nextToken().isNumeric()) {
          out.writeNumber(json.getText());
        } else {
          out.copyCurrentEvent(json);
        }
      }
    }
    return text.toString();
  }
}
