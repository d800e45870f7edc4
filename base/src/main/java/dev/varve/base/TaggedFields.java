package dev.varve.base;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A record that can gain fields: each is a varint tag and then a sized value, and a tag may repeat.
 *
 * <p>An older reader skips an odd tag that it does not know. It refuses an even one, which is how a
 * newer writer says that the data cannot be read rightly without that field.
 */
public final class TaggedFields {
  private final Map<Integer, List<ByteReader>> fields = new HashMap<>();

  /** Reads fields up to the end of {@code in}, without copying them. */
  public TaggedFields(ByteReader in) {
    while (in.hasMore()) {
      int tag = in.getVarint(Integer.MAX_VALUE);
      int length = in.getCount();
      int from = in.skip(length);
      fields
          .computeIfAbsent(tag, unused -> new ArrayList<>())
          .add(new ByteReader(in.array(), from, from + length));
    }
  }

  public static void put(ByteWriter out, int tag, Consumer<ByteWriter> encoder) {
    ByteWriter value = new ByteWriter(32);
    encoder.accept(value);
    out.putVarint(tag);
    out.putVarint(value.length());
    out.put(value.array(), 0, value.length());
  }

  public static void putNumber(ByteWriter out, int tag, long number) {
    put(out, tag, value -> value.putVarint(number));
  }

  /** Leaves the field out if the number is the usual one. */
  public static void putUnless(long usual, ByteWriter out, int tag, long number) {
    if (number != usual) {
      putNumber(out, tag, number);
    }
  }

  /** Decodes each field with this tag, in order. */
  public <T> List<T> all(int tag, Function<ByteReader, T> decoder) {
    List<T> values = new ArrayList<>();
    for (ByteReader field : fields.getOrDefault(tag, List.of())) {
      values.add(decoder.apply(field));
      field.expectEnd();
    }
    fields.remove(tag);
    return values;
  }

  /** Decodes a field that must be there once. */
  public <T> T one(int tag, Function<ByteReader, T> decoder) {
    List<T> values = all(tag, decoder);
    MalformedException.check(values.size() == 1, "a field is missing or repeated");
    return values.get(0);
  }

  public long number(int tag) {
    return one(tag, ByteReader::getVarint);
  }

  /** Decodes a field that may be left out. */
  public long numberOr(long usual, int tag) {
    return fields.containsKey(tag) ? number(tag) : usual;
  }

  /** Call it after decoding all known fields. */
  public void checkRestIsOptional() {
    for (int tag : fields.keySet()) {
      if (tag % 2 == 0) {
        throw MalformedException.unknownField(tag);
      }
    }
  }
}
