package dev.varve.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.api.Codec;
import dev.varve.api.Codecs;
import dev.varve.api.Pair;
import dev.varve.util.Bytes;
import dev.varve.util.Printable;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The type of a keyspace's keys or values: one of the {@link Codecs}, or a tuple or pair of them.
 * It converts between stored bytes and text, in which commas separate the parts. What does not fit
 * is refused with {@link IllegalArgumentException}.
 *
 * <p>A tuple ends every part with a terminator. A pair, or pairs nested to the right, ends all but
 * the last. So a single codec is just a pair of one part.
 */
public record DataType(List<Part> parts, boolean isTuple) {
  public static final DataType BYTES = new DataType(List.of(Part.BYTES), false);

  private static final String PAIR_PREFIX = "pair:";

  /** Takes one terminated part off the front, or puts one there. */
  private static final Codec<Pair<byte[], byte[]>> FRONT = Codecs.pair(Codecs.BYTES, Codecs.BYTES);

  /** One of the built-in codecs. */
  public enum Part {
    STRING("UTF-8 text"),
    BYTES("bytes"),
    INT("an int, such as -42"),
    LONG("a long, such as -42"),
    DOUBLE("a double, such as 1.5"),
    UUID("a UUID, which has 32 hex digits in 5 groups"),
    INSTANT("an instant, such as 2030-01-31T12:00:00Z");

    private final String description;

    Part(String description) {
      this.description = description;
    }

    private boolean isText() {
      return this == STRING || this == BYTES;
    }

    private byte[] encode(String typed, Function<String, byte[]> textParser) {
      byte[] asText = isText() ? textParser.apply(typed) : Bytes.empty();
      String text = typed.strip();
      try {
        return switch (this) {
          case STRING -> Codecs.STRING.encode(Codecs.STRING.decode(asText));
          case BYTES -> asText;
          case INT -> Codecs.INTEGER.encode(Integer.valueOf(text));
          case LONG -> Codecs.LONG.encode(Long.valueOf(text));
          case DOUBLE -> Codecs.DOUBLE.encode(decimal(text));
          case UUID -> Codecs.UUID.encode(uuid(text));
          case INSTANT -> Codecs.INSTANT.encode(Instant.parse(text));
        };
      } catch (IllegalArgumentException | DateTimeException e) {
        throw new IllegalArgumentException(ByteEncoding.quote(typed) + " is not " + description, e);
      }
    }

    /** The JDK also takes Java's own forms, such as 30d, and rounds 1e999 to infinity. */
    private static double decimal(String text) {
      double value = Double.parseDouble(text);
      if (!text.matches(Double.isFinite(value) ? "[-+.eE0-9]+" : "NaN|[+-]?Infinity")) {
        throw new IllegalArgumentException();
      }
      return value;
    }

    /** The JDK also takes one that was cut short, as another UUID. */
    private static java.util.UUID uuid(String text) {
      java.util.UUID id = java.util.UUID.fromString(text);
      if (!id.toString().equalsIgnoreCase(text)) {
        throw new IllegalArgumentException();
      }
      return id;
    }

    private JsonNode decode(byte[] bytes) {
      JsonNodeFactory nodes = JsonNodeFactory.instance;
      try {
        return switch (this) {
          case STRING -> nodes.textNode(Codecs.STRING.decode(bytes));
          case BYTES -> nodes.textNode(Arguments.format(bytes));
          case INT -> nodes.numberNode(Codecs.INTEGER.decode(bytes));
          case LONG -> nodes.numberNode(Codecs.LONG.decode(bytes));
          case DOUBLE -> nodes.numberNode(Codecs.DOUBLE.decode(bytes));
          case UUID -> nodes.textNode(Codecs.UUID.decode(bytes).toString());
          case INSTANT -> nodes.textNode(Codecs.INSTANT.decode(bytes).toString());
        };
      } catch (DateTimeException | ArithmeticException e) {
        throw new IllegalArgumentException(Printable.quoted(bytes) + " is not an instant", e);
      }
    }

    private String format(byte[] bytes) {
      String text = decode(bytes).asText();
      return this == STRING ? Arguments.format(bytes) : text;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Reads a name such as {@code long}, {@code string,long} or {@code pair:string,long}. */
  public static DataType named(String name) {
    String tidy = name.strip().toLowerCase(Locale.ROOT);
    boolean isPair = tidy.startsWith(PAIR_PREFIX);
    List<Part> parts =
        Arrays.stream(tidy.substring(isPair ? PAIR_PREFIX.length() : 0).split(",", -1))
            .map(each -> partNamed(each.strip()))
            .toList();
    return new DataType(parts, !isPair && parts.size() > 1);
  }

  private static Part partNamed(String name) {
    return Arrays.stream(Part.values())
        .filter(part -> part.toString().equals(name.equals("integer") ? "int" : name))
        .findAny()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "there is no type %s; choose from %s, with commas for a tuple"
                        .formatted(ByteEncoding.quote(name), Arrays.toString(Part.values()))));
  }

  /** Whether the stored bytes are the text itself. */
  public boolean isPlain() {
    return parts.size() == 1 && parts.get(0).isText();
  }

  /** {@code textParser} reads the parts that are strings or bytes. */
  public byte[] parse(String text, Function<String, byte[]> textParser) {
    String[] texts = text.split(",", parts.size());
    checkCount(texts.length, text);
    return parsePrefix(text, textParser);
  }

  /** The same, but the text may stop after any part. It gives what such keys start with. */
  public byte[] parsePrefix(String text, Function<String, byte[]> textParser) {
    String[] texts = text.split(",", parts.size());
    return join(
        IntStream.range(0, texts.length)
            .mapToObj(i -> parts.get(i).encode(texts[i], textParser))
            .toList());
  }

  /** Whether this prefix ends in a pair's last part, and so also matches longer text there. */
  public boolean endsInOpenPart(String prefix) {
    return !isTuple
        && parts.size() > 1
        && parts.get(parts.size() - 1).isText()
        && prefix.split(",", -1).length >= parts.size();
  }

  /** Reads the array that {@link #putIn} makes of several parts. */
  public byte[] parseArray(JsonNode array) {
    checkCount(array.size(), Json.text(array));
    List<byte[]> encoded = new ArrayList<>();
    for (Part part : parts) {
      JsonNode element = array.get(encoded.size());
      if (element.isNull() || element.isContainerNode()) {
        throw new IllegalArgumentException(
            ByteEncoding.quote(Json.text(element)) + " is not " + part.description);
      }
      encoded.add(
          part.encode(
              element.asText(),
              (part == Part.BYTES ? ByteEncoding.ESCAPED : ByteEncoding.TEXT)::parse));
    }
    return join(encoded);
  }

  private void checkCount(int count, String text) {
    if (count != parts.size()) {
      throw new IllegalArgumentException(
          "%s has %s, and the type %s has %s"
              .formatted(
                  ByteEncoding.quote(text), Screen.count(count, "part"), this, parts.size()));
    }
  }

  private byte[] join(List<byte[]> encoded) {
    int terminated = Math.min(encoded.size(), terminatedParts());
    byte[] rest = terminated < encoded.size() ? encoded.get(terminated) : Bytes.empty();
    for (int i = terminated - 1; i >= 0; i--) {
      rest = FRONT.encode(new Pair<>(encoded.get(i), rest));
    }
    return rest;
  }

  private int terminatedParts() {
    return isTuple ? parts.size() : parts.size() - 1;
  }

  private List<byte[]> split(byte[] bytes) {
    List<byte[]> encoded = new ArrayList<>();
    byte[] rest = bytes;
    try {
      while (encoded.size() < terminatedParts()) {
        Pair<byte[], byte[]> front = FRONT.decode(rest);
        encoded.add(front.first());
        rest = front.second();
      }
    } catch (IllegalArgumentException e) {
      throw misfit(bytes, isTuple && encoded.size() == parts.size() - 1);
    }
    if (!isTuple) {
      encoded.add(rest);
    }
    // A part may end in two zeros by chance, so only the way back shows that all of it was read.
    if (!Arrays.equals(join(encoded), bytes)) {
      throw misfit(bytes, isTuple);
    }
    return encoded;
  }

  private IllegalArgumentException misfit(byte[] bytes, boolean mayBePair) {
    return new IllegalArgumentException(
        Printable.quoted(bytes)
            + " is not of the type "
            + this
            + (mayBePair ? "; for Codecs.pair, the type is " + PAIR_PREFIX + this : ""));
  }

  /** The text that {@link #parse} turns back into these bytes, with {@link Arguments#parse}. */
  public String format(byte[] bytes) {
    List<byte[]> encoded = split(bytes);
    return IntStream.range(0, parts.size())
        .mapToObj(
            i -> {
              String text = parts.get(i).format(encoded.get(i));
              return i + 1 < parts.size() ? text.replace(",", "\\x2c") : text;
            })
        .collect(Collectors.joining(","));
  }

  /** The same, or empty if the type is plain or the bytes are not of it. */
  public Optional<String> tryFormat(byte[] bytes) {
    try {
      return isPlain() ? Optional.empty() : Optional.of(format(bytes));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /** For people: cut short, and as quoted bytes if it is not of this type. */
  public String label(byte[] bytes, int maxLength) {
    return tryFormat(bytes)
        .map(
            text ->
                text.codePointCount(0, text.length()) <= maxLength
                    ? text
                    : text.substring(0, text.offsetByCodePoints(0, maxLength)) + "...")
        .orElseGet(() -> Printable.quoted(bytes, maxLength));
  }

  /** Adds a field. A number is a JSON number, and several parts are an array. */
  public ObjectNode putIn(ObjectNode object, String name, byte[] bytes, boolean hex) {
    if (isPlain()) {
      return Json.putBytes(object, name, bytes, hex);
    }
    List<byte[]> encoded = split(bytes);
    List<JsonNode> nodes =
        IntStream.range(0, parts.size())
            .mapToObj(i -> parts.get(i).decode(encoded.get(i)))
            .toList();
    return object.set(name, nodes.size() == 1 ? nodes.get(0) : Json.array(nodes, node -> node));
  }

  /** What a cell of CSV holds, before its column's encoding. */
  public byte[] toCell(byte[] bytes) {
    return isPlain() ? bytes : format(bytes).getBytes(UTF_8);
  }

  public byte[] fromCell(byte[] cell) {
    return isPlain() ? cell : parse(Codecs.STRING.decode(cell), ByteEncoding.ESCAPED::parse);
  }

  @Override
  public String toString() {
    return (isTuple || parts.size() == 1 ? "" : PAIR_PREFIX)
        + parts.stream().map(Part::toString).collect(Collectors.joining(","));
  }
}
