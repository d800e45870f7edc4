package dev.varve.api;

import dev.varve.base.ByteWriter;
import dev.varve.util.Printable;
import java.util.Arrays;

/**
 * Encodes pairs so that they sort by their first part and then by their second. The first part has
 * each zero byte written as {@code 00 FF} and ends in {@code 00 00}, so none is a prefix of
 * another.
 */
public final class PairCodec<A, B> implements Codec<Pair<A, B>> {
  private final Codec<A> first;
  private final Codec<B> second;

  PairCodec(Codec<A> first, Codec<B> second) {
    this.first = first;
    this.second = second;
  }

  /** The keys of all pairs with exactly this first part: "ann" does not match "anna". */
  public KeyRange prefix(A value) {
    return KeyRange.prefix(terminated(value).toArray());
  }

  private ByteWriter terminated(A value) {
    ByteWriter out = new ByteWriter(32);
    TupleCodec.writePart(first.encode(value), out);
    return out;
  }

  @Override
  public byte[] encode(Pair<A, B> pair) {
    ByteWriter out = terminated(pair.first());
    out.put(second.encode(pair.second()));
    return out.toArray();
  }

  @Override
  public Pair<A, B> decode(byte[] bytes) {
    ByteWriter head = new ByteWriter(bytes.length);
    int end = TupleCodec.readPart(bytes, 0, head);
    if (end < 0) {
      throw new IllegalArgumentException(Printable.quoted(bytes) + " is not an encoded pair");
    }
    return new Pair<>(
        first.decode(head.toArray()), second.decode(Arrays.copyOfRange(bytes, end, bytes.length)));
  }
}
