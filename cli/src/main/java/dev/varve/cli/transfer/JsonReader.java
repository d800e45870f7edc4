package dev.varve.cli.transfer;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.varve.base.Deadlines;
import dev.varve.cli.io.ByteEncoding;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.TextFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads JSON objects: one on each line, or the elements of an array. A string gives its text, and
 * any other value its JSON as written.
 */
final class JsonReader {
  private final TextFile file;
  private final Column keys;

  private final String keyspace;
  private final RowSink sink;
  private Column values;
  private boolean first = true;
  private boolean remarked;

  JsonReader(TextFile file, LoadOptions options, String keyspace, RowSink sink) {
    this.file = file;
    this.keys = options.keyColumn();
    this.values = options.valueColumn();
    this.keyspace = keyspace;
    this.sink = sink;
  }

  void read() {
    ObjLongConsumer<String> objects = (object, line) -> take(fields(object), line);
    if (file.firstCharacter() == '[') {
      JsonArray.forEachObject(file, objects);
    } else {
      file.forEachLine(objects);
    }
  }

  /** A field that is null counts as missing. */
  private static Map<String, String> fields(String line) {
    Map<String, String> fields = new LinkedHashMap<>();
    try (JsonParser json = Json.FACTORY.createParser(line)) {
      if (json.nextToken() != JsonToken.START_OBJECT) {
        throw new IllegalArgumentException(
            "JSON Lines has one object on each line; if this is something else, give another --format");
      }
      for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
        JsonToken token = json.nextToken();
        if (token.isStructStart()) {
          int from = (int) json.currentTokenLocation().getCharOffset();
          fields.put(
              name,
              line.substring(
                  from, (int) json.skipChildren().currentTokenLocation().getCharOffset() + 1));
        } else if (token != JsonToken.VALUE_NULL) {
          fields.put(name, json.getText());
        }
      }
      if (json.nextToken() != null) {
        throw new IllegalArgumentException(
            "there is more after the object; put each on a line of its own");
      }
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(
          "this is not one whole JSON object: "
              + problemOf(e)
              + (line.strip().equals("{")
                  ? "; put each object on one line, as jq -c does, or all in an array"
                  : ""),
          e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return fields;
  }

  static String problemOf(JsonProcessingException e) {
    return e.getOriginalMessage().split(" \\((start marker|for \\w+ starting)|\\n", 2)[0];
  }

  private void take(Map<String, String> fields, long line) {
    // In a file of the user's own fields, these two names may mean anything.
    boolean exported = keys.name().equalsIgnoreCase(keys.role());
    String named = exported ? fields.remove("keyspace") : null;
    String expires = exported ? fields.remove("expires") : null;
    if (named != null && !keyspace.isEmpty() && !named.equals(keyspace)) {
      throw new IllegalArgumentException(
          "the line names the keyspace " + ByteEncoding.quote(named) + "; leave out --keyspace");
    } else if (named != null && fields.isEmpty()) {
      sink.keyspace(named);
      return;
    }
    List<String> names = List.copyOf(fields.keySet());
    String key = nameOf(keys, names);
    if (first && values.chosen() == null && names.size() == 2 && !exported) {
      values = new Column(values.role(), names.get(1 - names.indexOf(key)), values.hex());
    }
    first = false;
    String value = nameOf(values, names);
    sink.row(
        new Row(
            named != null ? named : keyspace,
            bytes(keys, key, fields),
            bytes(values, value, fields),
            deadline(expires)),
        line);
    if (!remarked && names.size() > 2) {
      remarked = true;
      sink.remark(
          file.at(
              line,
              "left out the fields "
                  + ByteEncoding.quoteAll(
                      names.stream()
                          .filter(name -> !name.equals(key) && !name.equals(value))
                          .toList())));
    }
  }

  private static String nameOf(Column column, List<String> names) {
    int index = column.indexIn(names);
    if (index < 0) {
      throw new IllegalArgumentException(
          "%s is missing or null; the object has %s. Fill it in, or choose another field with --%s"
              .formatted(
                  ByteEncoding.quote(column.name()),
                  names.isEmpty() ? "nothing" : ByteEncoding.quoteAll(names),
                  column.role()));
    }
    return names.get(index);
  }

  private static byte[] bytes(Column column, String name, Map<String, String> fields) {
    return column.match(name).orElse(column.plain()).parse(requireNonNull(fields.get(name)));
  }

  private static long deadline(@Nullable String expires) {
    try {
      return expires == null ? Deadlines.NEVER : Instant.parse(expires).toEpochMilli();
    } catch (DateTimeException | ArithmeticException e) {
      throw new IllegalArgumentException(
          "\"expires\" should look like 2030-01-31T12:00:00Z; if it is no deadline, rename it", e);
    }
  }
}
