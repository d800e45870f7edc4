package dev.varve.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.CharacterEscapes;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.util.Printable;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Builds JSON that is safe to print on a terminal, and encodes stored bytes in it. */
public final class Json {
  public static final JsonFactory FACTORY =
      new JsonFactoryBuilder()
          .characterEscapes(new InvisibleEscapes())
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          // A line's length is bounded before it gets here.
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private static final List<Map.Entry<String, String>> PROBLEMS =
      List.of(
          Map.entry("Duplicate field", "a field comes twice"),
          Map.entry("end-of-input", "it ends too soon"),
          Map.entry("(non-standard) comment", "JSON has no comments"),
          Map.entry("Non-standard token", "JSON has no NaN or Infinity, unless in double quotes"),
          Map.entry("Unrecognized token", "text must be in double quotes"),
          Map.entry("to start field name", "a field's name in double quotes must come next"),
          Map.entry(
              "Illegal unquoted character", "a string has a control character with no escape"),
          Map.entry("character escape", "a backslash starts no valid escape"),
          Map.entry("umeric value", "a number is not written as JSON wants it"),
          Map.entry("expecting comma", "a comma is missing"),
          Map.entry("expecting a colon", "a colon is missing"));

  private Json() {}

  public static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  public static <T> ArrayNode array(Collection<T> items, Function<T, JsonNode> each) {
    return JsonNodeFactory.instance.arrayNode().addAll(items.stream().map(each).toList());
  }

  public static ArrayNode strings(Collection<String> items) {
    return array(items, JsonNodeFactory.instance::textNode);
  }

  public static ArrayNode numbers(Collection<? extends Number> items) {
    return array(items, number -> JsonNodeFactory.instance.numberNode(number.longValue()));
  }

  /**
   * Adds the bytes as text under {@code name}, or as hex under {@code name_hex} if they are not
   * UTF-8 or hex is asked for.
   */
  public static ObjectNode putBytes(ObjectNode object, String name, byte[] bytes, boolean hex) {
    String text = new String(bytes, UTF_8);
    return !hex && Arrays.equals(text.getBytes(UTF_8), bytes)
        ? object.put(name, text)
        : object.put(name + "_hex", HexFormat.of().formatHex(bytes));
  }

  /** Converts a record to a JSON object with one field for each component. */
  public static ObjectNode of(Object record) {
    return Mapper.INSTANCE.valueToTree(record);
  }

  public static String text(JsonNode value) {
    try {
      return Mapper.INSTANCE.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(e);
    }
  }

  public static JsonNode parse(byte[] json) throws IOException {
    return Mapper.INSTANCE.readTree(json);
  }

  /**
   * What is wrong with some JSON, in a user's words. The parser tells its errors apart only by
   * their messages, and those name its own classes and settings.
   */
  public static String problemOf(JsonProcessingException e) {
    if (e instanceof StreamConstraintsException) {
      return "it is nested too deeply, or a field's name is too long";
    }
    String message = e.getOriginalMessage();
    String problem =
        PROBLEMS.stream()
            .filter(known -> message.contains(known.getKey()))
            .map(Map.Entry::getValue)
            .findFirst()
            .orElse("something is out of place");
    return e.getLocation() == null || e.getLocation().getColumnNr() < 1
        ? problem
        : problem + ", near column " + e.getLocation().getColumnNr();
  }

  /** Creates the mapper on first use, because that takes longer than most commands do. */
  private static final class Mapper {
    static final ObjectMapper INSTANCE = new ObjectMapper(FACTORY);
  }

  /**
   * Escapes all control characters. JSON requires only the ASCII ones, but terminals act on others.
   */
  private static final class InvisibleEscapes extends CharacterEscapes {
    private static final long serialVersionUID = 1;
    private static final char DELETE = 0x7F;

    private final int[] ascii = standardAsciiEscapesForJSON();

    InvisibleEscapes() {
      ascii[DELETE] = ESCAPE_STANDARD;
    }

    @Override
    public int[] getEscapeCodesForAscii() {
      return ascii;
    }

    @Override
    public @Nullable SerializableString getEscapeSequence(int c) {
      return Printable.isVisible(c)
          ? null
          : new SerializedString("\\u" + HexFormat.of().toHexDigits((char) c));
    }
  }
}
