package dev.varve.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.util.Printable;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Codecs whose bytes sort as their values do. Their encodings will not change. Bytes of another
 * codec are refused with {@link IllegalArgumentException} where that can be told.
 */
public final class Codecs {
  /**
   * UTF-8, so in order of code point. Half a surrogate pair is refused, since it would not come
   * back.
   */
  public static final Codec<String> STRING = of(Codecs::encodeText, Codecs::decodeText);

  /** The bytes themselves. */
  public static final Codec<byte[]> BYTES = of(byte[]::clone, byte[]::clone);

  /** Four bytes, highest first, with the sign bit flipped. */
  public static final Codec<Integer> INTEGER =
      fixed(
          "an int",
          4,
          (out, value) -> out.putInt(value ^ Integer.MIN_VALUE),
          in -> in.getInt() ^ Integer.MIN_VALUE);

  /** Eight bytes, highest first, with the sign bit flipped. */
  public static final Codec<Long> LONG = fixed("a long", 8, Codecs::putSigned, Codecs::getSigned);

  /** Eight bytes, in the order of {@link Double#compare}. */
  public static final Codec<Double> DOUBLE =
      fixed(
          "a double",
          8,
          (out, value) -> putSigned(out, mirrored(Double.doubleToLongBits(value))),
          in -> Double.longBitsToDouble(mirrored(getSigned(in))));

  /** Sixteen bytes, in the order of {@link java.util.UUID#compareTo}. */
  public static final Codec<java.util.UUID> UUID =
      fixed(
          "a UUID",
          16,
          (out, id) -> {
            putSigned(out, id.getMostSignificantBits());
            putSigned(out, id.getLeastSignificantBits());
          },
          in -> new java.util.UUID(getSigned(in), getSigned(in)));

  /** Twelve bytes: the second as a long, then the nanosecond. */
  public static final Codec<Instant> INSTANT =
      fixed(
          "an instant",
          12,
          (out, time) -> {
            putSigned(out, time.getEpochSecond());
            out.putInt(time.getNano());
          },
          in -> Instant.ofEpochSecond(getSigned(in), in.getInt()));

  private Codecs() {}

  /**
   * Pairs, in order of their first part and then their second. Either part may be a pair itself.
   */
  public static <A, B> PairCodec<A, B> pair(Codec<A> first, Codec<B> second) {
    return new PairCodec<>(requireNonNull(first, "first"), requireNonNull(second, "second"));
  }

  /**
   * Tuples with a part for each of these codecs, in order of their first part, then their second.
   */
  public static TupleCodec tuple(Codec<?>... parts) {
    return new TupleCodec(List.of(parts));
  }

  /** A codec of two functions. */
  public static <T> Codec<T> of(Function<T, byte[]> encoder, Function<byte[], T> decoder) {
    return new Codec<>() {
      @Override
      public byte[] encode(T value) {
        return encoder.apply(requireNonNull(value));
      }

      @Override
      public T decode(byte[] bytes) {
        return decoder.apply(bytes);
      }
    };
  }

  private static <T> Codec<T> fixed(
      String what, int length, BiConsumer<ByteBuffer, T> writer, Function<ByteBuffer, T> reader) {
    return of(
        value -> {
          byte[] bytes = new byte[length];
          writer.accept(ByteBuffer.wrap(bytes), value);
          return bytes;
        },
        bytes -> {
          if (bytes.length != length) {
            throw new IllegalArgumentException(
                Printable.quoted(bytes) + " is not " + what + ", which takes " + length + " bytes");
          }
          return reader.apply(ByteBuffer.wrap(bytes));
        });
  }

  private static void putSigned(ByteBuffer out, long value) {
    out.putLong(value ^ Long.MIN_VALUE);
  }

  private static long getSigned(ByteBuffer in) {
    return in.getLong() ^ Long.MIN_VALUE;
  }

  /** The bits of negative doubles run backwards. */
  private static long mirrored(long bits) {
    return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
  }

  // A string's own methods are several times as fast as a strict encoder or decoder, but replace
  // what they cannot convert. So these two check that nothing was replaced.

  private static byte[] encodeText(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    if (!new String(bytes, UTF_8).equals(text)) {
      throw new IllegalArgumentException("the string has half a surrogate pair");
    }
    return bytes;
  }

  private static String decodeText(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    if (text.indexOf('\uFFFD') >= 0 && !Arrays.equals(text.getBytes(UTF_8), bytes)) {
      throw new IllegalArgumentException(Printable.quoted(bytes) + " is not UTF-8");
    }
    return text;
  }
}
