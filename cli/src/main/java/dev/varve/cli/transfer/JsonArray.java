package dev.varve.cli.transfer;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.TextFile;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.function.ObjLongConsumer;

/** Cuts a JSON array into the text of its elements, as they are written, one at a time. */
final class JsonArray extends FilterReader {
  /** What the parser has read since the end of the last element, which was at {@link #offset}. */
  private final StringBuilder unused = new StringBuilder();

  private long offset;

  private JsonArray(Reader in) {
    super(in);
  }

  /** Passes on each element with its line. An IllegalArgumentException gets the line added. */
  static void forEachObject(TextFile file, ObjLongConsumer<String> objects) {
    JsonArray text = new JsonArray(file);
    long line = 1;
    try (JsonParser json = Json.FACTORY.createParser(text)) {
      json.nextToken();
      for (JsonToken token = json.nextToken();
          token != JsonToken.END_ARRAY;
          token = json.nextToken()) {
        line = json.currentTokenLocation().getLineNr();
        file.startRow(line);
        if (token != JsonToken.START_OBJECT) {
          throw new IllegalArgumentException(
              "each element of the array must be an object, such as {\"key\":\"k\",\"value\":\"v\"}");
        }
        long from = json.currentTokenLocation().getCharOffset();
        long to = json.skipChildren().currentTokenLocation().getCharOffset() + 1;
        objects.accept(text.take(from, to), line);
      }
      if (json.nextToken() != null) {
        line = json.currentTokenLocation().getLineNr();
        throw new IllegalArgumentException("there is more after the array");
      }
    } catch (JsonProcessingException e) {
      throw file.error(
          e.getLocation() != null ? e.getLocation().getLineNr() : line,
          "this is not one whole JSON array: " + JsonReader.problemOf(e));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (IllegalArgumentException e) {
      throw file.error(line, String.valueOf(e.getMessage()));
    }
  }

  @Override
  public int read(char[] chars, int from, int length) throws IOException {
    int count = in.read(chars, from, length);
    unused.append(chars, from, Math.max(0, count));
    return count;
  }

  private String take(long from, long to) {
    String element = unused.substring((int) (from - offset), (int) (to - offset));
    unused.delete(0, (int) (to - offset));
    offset = to;
    return element;
  }
}
