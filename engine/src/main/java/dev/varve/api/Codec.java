package dev.varve.api;

/**
 * Turns values into bytes and back. Keys sort by their bytes, unsigned, and equal values must give
 * equal bytes. {@link Codecs} has the usual ones.
 *
 * @param <T> the type of the values
 */
public interface Codec<T> {
  /** The bytes of a value. */
  byte[] encode(T value);

  /** The value of bytes that {@link #encode} gave. */
  T decode(byte[] bytes);
}
