package dev.varve.api;

import dev.varve.base.ByteWriter;
import dev.varve.util.Printable;
import java.util.List;

/**
 * Encodes tuples so that they sort by their first part, then by their second, and so on. Each part
 * has its zero bytes written as {@code 00 FF} and ends in {@code 00 00}, so none is a prefix of
 * another, and the keys that share their first parts are one range.
 */
public final class TupleCodec implements Codec<Tuple> {
  private final List<Codec<?>> codecs;

  TupleCodec(List<Codec<?>> codecs) {
    this.codecs = codecs;
  }

  /** The keys that start with exactly these parts: "ann" does not match "anna". */
  public KeyRange prefix(Object... firstParts) {
    return KeyRange.prefix(encodeFirst(Tuple.of(firstParts)));
  }

  /**
   * The keys from those that start with {@code start}, included, to those that start with {@code
   * end}, excluded. Either may have fewer parts than a key.
   */
  public KeyRange between(Tuple start, Tuple end) {
    return KeyRange.between(encodeFirst(start), encodeFirst(end));
  }

  @Override
  public byte[] encode(Tuple tuple) {
    checkSize(tuple, tuple.size() == codecs.size());
    return encodeFirst(tuple);
  }

  private byte[] encodeFirst(Tuple tuple) {
    checkSize(tuple, tuple.size() <= codecs.size());
    ByteWriter out = new ByteWriter(64);
    for (int i = 0; i < tuple.size(); i++) {
      writePart(encodePart(tuple, i), out);
    }
    return out.toArray();
  }

  private void checkSize(Tuple tuple, boolean fits) {
    if (!fits) {
      throw new IllegalArgumentException(
          "%s has %s parts, and the codec has %s".formatted(tuple, tuple.size(), codecs.size()));
    }
  }

  @SuppressWarnings("unchecked") // A wrong type is caught just below.
  private byte[] encodePart(Tuple tuple, int index) {
    Object part = tuple.get(index, Object.class);
    try {
      return ((Codec<Object>) codecs.get(index)).encode(part);
    } catch (ClassCastException e) {
      throw new IllegalArgumentException(
          "part %s of %s is of the type %s, which its codec does not take"
              .formatted(index, tuple, part.getClass().getSimpleName()),
          e);
    }
  }

  @Override
  public Tuple decode(byte[] bytes) {
    Object[] parts = new Object[codecs.size()];
    int at = 0;
    for (int i = 0; i < parts.length && at >= 0; i++) {
      ByteWriter part = new ByteWriter(bytes.length - at);
      at = readPart(bytes, at, part);
      parts[i] = at < 0 ? part : codecs.get(i).decode(part.toArray());
    }
    if (at != bytes.length) {
      throw new IllegalArgumentException(
          Printable.quoted(bytes) + " is not an encoded tuple of " + parts.length + " parts");
    }
    return Tuple.of(parts);
  }

  static void writePart(byte[] part, ByteWriter out) {
    for (byte b : part) {
      out.putByte(b);
      if (b == 0) {
        out.putByte(0xFF);
      }
    }
    out.putByte(0);
    out.putByte(0);
  }

  /** Returns where the next part starts, or -1 if this one has no end. */
  static int readPart(byte[] bytes, int from, ByteWriter part) {
    for (int i = from; i + 1 < bytes.length; i += bytes[i] == 0 ? 2 : 1) {
      if (bytes[i] == 0 && bytes[i + 1] == 0) {
        return i + 2;
      }
      part.putByte(bytes[i]);
    }
    return -1;
  }
}
