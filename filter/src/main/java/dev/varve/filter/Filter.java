package dev.varve.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.filter.kernel.KeyHash;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;

/**
 * A set of keys that may be wrong in one direction only: it never denies a key that it holds, and
 * says "maybe" to a small share of the others, its <em>rate</em>.
 *
 * <p>A key is a sequence of bytes. A string stands for its UTF-8 bytes, and a long for its eight
 * bytes with the lowest first.
 */
public sealed interface Filter permits MutableFilter, RibbonFilter, BinaryFuseFilter {
  /** False if the key is certainly not there. */
  default boolean mightContain(byte[] key) {
    return mightContainHash(hash(key));
  }

  /** False if the key is certainly not there. */
  default boolean mightContain(String key) {
    return mightContainHash(hash(key));
  }

  /** False if the key is certainly not there. */
  default boolean mightContain(long key) {
    return mightContainHash(hash(key));
  }

  /** Takes a key's {@link #hash(byte[]) hash}, so that one hashing can serve many filters. */
  boolean mightContainHash(long hash);

  /**
   * Asks about many keys at once, and answers in their order. No answer is looked at before the
   * next key is asked about, so in a filter that is larger than the processor's cache their trips
   * to memory overlap.
   */
  default boolean[] mightContainEach(long[] keys) {
    long[] hashes = new long[keys.length];
    for (int i = 0; i < keys.length; i++) {
      hashes[i] = hash(keys[i]);
    }
    return mightContainEachHash(hashes);
  }

  /** As {@link #mightContainEach(long[])}. */
  default boolean[] mightContainEach(byte[][] keys) {
    return mightContainEachHash(Arrays.stream(keys).mapToLong(Filter::hash).toArray());
  }

  /** As {@link #mightContainEach(long[])}. */
  default boolean[] mightContainEach(String[] keys) {
    return mightContainEachHash(Arrays.stream(keys).mapToLong(Filter::hash).toArray());
  }

  /** As {@link #mightContainEach(long[])}, for the keys' {@link #hash(byte[]) hashes}. */
  default boolean[] mightContainEachHash(long[] hashes) {
    boolean[] answers = new boolean[hashes.length];
    for (int i = 0; i < hashes.length; i++) {
      answers[i] = mightContainHash(hashes[i]);
    }
    return answers;
  }

  /** The kind of filter. */
  FilterType type();

  /** The bits that the filter takes. */
  long bits();

  /**
   * The share of absent keys that get a "maybe" as the filter now is. It may read the whole filter.
   */
  double currentRate();

  /** Writes the filter with a version and checksums. The stream stays open. */
  void writeTo(OutputStream out) throws IOException;

  /**
   * Reads one filter of any type, and not a byte more.
   *
   * @throws FilterFormatException if the input is no filter, is damaged or cut short, or is too new
   */
  static Filter readFrom(InputStream in) throws IOException {
    return readFrom(in, Filter.class);
  }

  /** As {@link #readFrom(InputStream)}, and the filter must be of the given class. */
  static <T extends Filter> T readFrom(InputStream in, Class<T> expected) throws IOException {
    return FilterInput.read(in, expected);
  }

  /** The hash that every filter uses: XXH3-64 with seed 0. It will never change. */
  static long hash(byte[] key) {
    return KeyHash.of(key);
  }

  /** The hash of the string's UTF-8 bytes. */
  static long hash(String key) {
    return KeyHash.of(key.getBytes(UTF_8));
  }

  /** The hash of the number's eight bytes, lowest first. */
  static long hash(long key) {
    return KeyHash.of(key);
  }
}
