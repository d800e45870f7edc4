package dev.varve.cli.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;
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
  private final BadRows bad;
  private final boolean wholeRow;
  private Column values;
  private boolean first = true;
  private boolean remarked;

  JsonReader(TextFile file, LoadOptions options, String keyspace, RowSink sink, BadRows bad) {
    this.file = file;
    this.keys = options.keyColumn();
    this.values = options.valueColumn();
    this.keyspace = keyspace;
    this.sink = sink;
    this.bad = bad;
    this.wholeRow = options.wholeRow;
  }

  void read() {
    if (file.firstCharacter() == '[') {
      JsonArray.forEachObject(file, this::take, bad);
    } else {
      file.forEachLine((object, line) -> bad.attempt(line, () -> take(object, line)));
    }
  }

  /** A field's text, or for anything but a string, its JSON. */
  private record Field(String text, JsonToken start) {}

  /** A field that is null counts as missing. */
  private static List<String> filled(Map<String, Field> fields) {
    return fields.entrySet().stream()
        .filter(field -> field.getValue().start != JsonToken.VALUE_NULL)
        .map(Map.Entry::getKey)
        .toList();
  }

  private static Map<String, Field> fields(String line) {
    Map<String, Field> fields = new LinkedHashMap<>();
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
              new Field(
                  line.substring(
                      from, (int) json.skipChildren().currentTokenLocation().getCharOffset() + 1),
                  token));
        } else {
          fields.put(name, new Field(json.getText(), token));
        }
      }
      if (json.nextToken() != null) {
        throw new IllegalArgumentException(
            "there is more after the object; put each on a line of its own");
      }
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(
          "this is not one whole JSON object: "
              + Json.problemOf(e)
              + (line.strip().equals("{")
                  ? "; put each object on one line, as jq -c does, or all in an array"
                  : ""),
          e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return fields;
  }

  private void take(String object, long line) {
    Map<String, Field> fields = fields(object);
    if (wholeRow) {
      byte[] key = bytes(keys, nameOf(keys, filled(fields)), fields);
      sink.row(
          new Row(keyspace, key, ByteEncoding.TEXT.parse(object.strip()), Deadlines.NEVER), line);
    } else {
      takeKeyAndValue(fields, line);
    }
  }

  private static @Nullable String textOf(@Nullable Field field) {
    return field == null || field.start == JsonToken.VALUE_NULL ? null : field.text;
  }

  private void takeKeyAndValue(Map<String, Field> fields, long line) {
    // In a file of the user's own fields, these two names may mean anything.
    boolean exported = keys.name().equalsIgnoreCase(keys.role());
    String named = exported ? textOf(fields.remove("keyspace")) : null;
    String expires = exported ? textOf(fields.remove("expires")) : null;
    if (named != null && !keyspace.isEmpty() && !named.equals(keyspace)) {
      throw file.error(
          line,
          "the line names the keyspace " + ByteEncoding.quote(named) + "; leave out --keyspace");
    } else if (named != null && fields.isEmpty()) {
      sink.keyspace(named);
      return;
    }
    List<String> names = filled(fields);
    String key = nameOf(keys, names);
    // If the first good record has two fields, the values are in the one that is not the key.
    List<String> all = List.copyOf(fields.keySet());
    Column column =
        first && values.chosen() == null && all.size() == 2 && !exported
            ? new Column(values.role(), all.get(1 - all.indexOf(key)), values.hex(), values.type())
            : values;
    String value = nameOf(column, names);
    sink.row(
        new Row(
            named != null ? named : keyspace,
            bytes(keys, key, fields),
            bytes(column, value, fields),
            deadline(expires)),
        line);
    values = column;
    first = false;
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

  private static byte[] bytes(Column column, String name, Map<String, Field> fields) {
    Field field = requireNonNull(fields.get(name));
    if (field.start == JsonToken.START_ARRAY && column.type().parts().size() > 1) {
      try {
        return column.type().parseArray(Json.parse(field.text.getBytes(UTF_8)));
      } catch (IOException e) {
        throw new UncheckedIOException(e); // It has been parsed once already.
      }
    }
    return column.parse(column.match(name).orElse(column.plain()), field.text);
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
