package dev.varve.sstable.block;

import dev.varve.base.MalformedException;
import dev.varve.util.Bytes;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;

/**
 * The standard LZ4 block format, in plain Java. A native library would make recent JVMs print
 * warnings, and would leave its unpacked copy in the temporary directory after every kill.
 *
 * <p>A block is a series of sequences. Each says "copy these bytes (the literals), and then repeat
 * some earlier output (the match)":
 *
 * <pre>token (1) | rest of literal length | literals | offset (2) | rest of match length</pre>
 *
 * <p>The token's high four bits are the number of literals, and its low four are the length of the
 * match minus 4. A field of 15 goes on in further bytes, which are added to it up to and including
 * the first that is not 255. The offset says how far back the match starts. The last sequence ends
 * after its literals.
 *
 * <p>Speed decides the shape of this class. Nearly all literals and matches are short, so they are
 * compared and copied eight bytes at a time, in straight-line code: setting up a loop, or calling
 * {@code System.arraycopy}, costs more than such a copy does.
 *
 * <p>An instance is a compressor, for one thread at a time. Decompression needs no state.
 */
final class Lz4 implements Compressor {
  private static final VarHandle CHAR =
      MethodHandles.byteArrayViewVarHandle(char[].class, ByteOrder.LITTLE_ENDIAN);

  static final int MIN_MATCH = 4;
  private static final int OFFSET_BYTES = 2;

  /** Every offset is less than this. */
  private static final int WINDOW = 1 << 16;

  /** A length field of the token with this value goes on in further bytes. */
  private static final int EXTENDED = 15;

  /** The format requires a block to end in this many literals. */
  private static final int LAST_LITERALS = 5;

  /** The format requires the last match to start at least this far from the end. */
  static final int LAST_MATCH_MARGIN = 12;

  /** The most that {@link #wildCopy} copies. */
  private static final int WILD_COPY_BYTES = 64;

  private static final int HASH_BITS = 12;

  /** The search tries this many neighbouring places, and then may skip some. */
  private static final int PROBES = 4;

  /** It skips one more for each 16 bytes since the last match, to hurry through random data. */
  private static final int SKIP_SHIFT = 4;

  /**
   * It skips no more than about this, or it would miss that a long value repeats itself. The skips
   * vary a little, so that two stretches cannot stay out of step with each other.
   */
  private static final int MAX_SKIP = 96;

  /**
   * A hash table of the places that the search has tried. An entry has the first four bytes of a
   * place in its high half, and its position in the low half.
   */
  private final long[] lastSeen = new long[1 << HASH_BITS];

  /**
   * The position that the next block starts at. Blocks are numbered a whole window apart, so what
   * earlier ones left in the table is too far back to match. The table therefore needs no clearing
   * between blocks, and yet the output depends only on the input.
   */
  private long nextPosition = WINDOW;

  @Override
  public int encoding() {
    return BlockFormat.LZ4;
  }

  @Override
  public int compress(byte[] source, int from, int length, byte[] target, int at) {
    Objects.checkFromIndexSize(from, length, source.length);
    Objects.checkFromIndexSize(at, Compressor.maxCompressedLength(length), target.length);
    long[] table = lastSeen;

    long indexToPosition = claimPositions(length) - from;
    int end = from + length;
    int searchEnd = end - LAST_MATCH_MARGIN - PROBES;
    int literalsFrom = from;
    int in = from;
    int out = at;
    sequences:
    while (in <= searchEnd) {
      long distance;
      while (true) {
        // The probes are written out, because as a loop they made compression a fifth slower.
        distance = remember(table, source, in, indexToPosition);
        if (isMatch(distance)) {
          break;
        }
        distance = remember(table, source, in + 1, indexToPosition);
        if (isMatch(distance)) {
          in += 1;
          break;
        }
        distance = remember(table, source, in + 2, indexToPosition);
        if (isMatch(distance)) {
          in += 2;
          break;
        }
        distance = remember(table, source, in + 3, indexToPosition);
        if (isMatch(distance)) {
          in += 3;
          break;
        }
        int step =
            PROBES
                + Math.min((in - literalsFrom) >>> SKIP_SHIFT, MAX_SKIP + ((in - from) >>> 7 & 31));
        if (step > searchEnd - in) {
          break sequences;
        }
        in += step;
      }
      int offset = (int) distance;
      int matchEnd = matchEnd(source, in + MIN_MATCH, offset, end);
      int matchStart = matchStart(source, in, offset, from, literalsFrom);
      out = putSequence(source, literalsFrom, matchStart, matchEnd, offset, end, target, out);
      // The search skips the match, but what follows it often recurs along with its last bytes.
      remember(table, source, matchEnd - 2, indexToPosition);
      in = matchEnd;
      literalsFrom = matchEnd;
    }
    return putLiterals(source, literalsFrom, end, end, 0, target, out) - at;
  }

  /** Returns the position of a new block. Starts again before positions outgrow half an entry. */
  private long claimPositions(int length) {
    if (nextPosition + length > Integer.MAX_VALUE) {
      Arrays.fill(lastSeen, 0);
      nextPosition = WINDOW;
    }
    long position = nextPosition;
    nextPosition += (long) length + WINDOW;
    return position;
  }

  /**
   * Enters a place in the table, and returns the new entry minus the one that it replaces. If both
   * places start with the same four bytes, the high halves cancel and leave the distance between
   * them. If not, the result is negative or huge.
   */
  private static long remember(long[] table, byte[] source, int index, long indexToPosition) {
    int bytes = Bytes.getInt(source, index);
    // Fibonacci hashing multiplies by 2^32 over the golden ratio, and keeps the top bits. The mask
    // changes nothing, but it lets the compiler leave out the bounds check.
    int slot = ((bytes * 0x9E37_79B9) >>> (Integer.SIZE - HASH_BITS)) & (table.length - 1);
    long entry = ((long) bytes << Integer.SIZE) + (index + indexToPosition);
    long replaced = table[slot];
    table[slot] = entry;
    return entry - replaced;
  }

  /** One test of what {@link #remember} returned checks both the bytes and the distance. */
  private static boolean isMatch(long distance) {
    return (distance & -WINDOW) == 0;
  }

  /** Extends a match backwards, as the search may have skipped its start. */
  private static int matchStart(
      byte[] source, int in, int offset, int blockStart, int literalsFrom) {
    while (in > literalsFrom && in - offset - Long.BYTES >= blockStart) {
      long difference = difference(source, in - Long.BYTES, offset);
      in -= Long.numberOfLeadingZeros(difference) >>> 3;
      if (difference != 0) {
        break;
      }
    }
    return Math.max(literalsFrom, in);
  }

  /** Extends a match forwards, at most to the literals that must end the block. */
  static int matchEnd(byte[] source, int in, int offset, int blockEnd) {
    for (; in <= blockEnd - Long.BYTES; in += Long.BYTES) {
      long difference = difference(source, in, offset);
      if (difference != 0) {
        in += Long.numberOfTrailingZeros(difference) >>> 3;
        break;
      }
    }
    return Math.min(in, blockEnd - LAST_LITERALS);
  }

  /** Compares eight bytes with those {@code offset} before them. Equal ones give a zero byte. */
  private static long difference(byte[] source, int in, int offset) {
    return Bytes.getLong(source, in) ^ Bytes.getLong(source, in - offset);
  }

  /** Writes a sequence with a match, and returns where it ends. */
  static int putSequence(
      byte[] source,
      int literalsFrom,
      int matchStart,
      int matchEnd,
      int offset,
      int blockEnd,
      byte[] target,
      int out) {
    int matchField = matchEnd - matchStart - MIN_MATCH;
    out = putLiterals(source, literalsFrom, matchStart, blockEnd, matchField, target, out);
    // The two bytes of zeros after the offset are overwritten by what follows.
    Bytes.putInt(target, out, offset);
    return putRestOfLength(matchField, target, out + OFFSET_BYTES);
  }

  /** Writes a sequence from its token to its literals, and returns where that ends. */
  static int putLiterals(
      byte[] source, int from, int to, int blockEnd, int matchField, byte[] target, int out) {
    int count = to - from;
    target[out++] = (byte) (Math.min(count, EXTENDED) << 4 | Math.min(matchField, EXTENDED));
    out = putRestOfLength(count, target, out);
    // The target has room for the rest of the block as literals, so it needs no test of its own.
    if (count <= WILD_COPY_BYTES && from <= blockEnd - WILD_COPY_BYTES) {
      wildCopy(source, from, target, out, count);
    } else {
      System.arraycopy(source, from, target, out, count);
    }
    return out + count;
  }

  private static int putRestOfLength(int length, byte[] target, int out) {
    if (length < EXTENDED) {
      return out;
    }
    int rest = length - EXTENDED;
    if (rest >= 255) {
      Arrays.fill(target, out, out + rest / 255, (byte) 255);
      out += rest / 255;
      rest %= 255;
    }
    target[out] = (byte) rest;
    return out + 1;
  }

  /**
   * Fills exactly {@code plainLength} bytes of the target. Whatever the source holds, this touches
   * nothing outside the two ranges, and it ends, as every step uses up some of the source.
   *
   * @throws MalformedException unless the source is a block of that plain length
   */
  static void decompress(
      byte[] source, int from, int length, byte[] target, int at, int plainLength) {
    decompress(source, from, length, target, at, plainLength, Bytes.empty());
  }

  /** The same for a block whose matches may reach back into a dictionary that lies before it. */
  static void decompress(
      byte[] source,
      int from,
      int length,
      byte[] target,
      int at,
      int plainLength,
      byte[] dictionary) {
    Objects.checkFromIndexSize(from, length, source.length);
    Objects.checkFromIndexSize(at, plainLength, target.length);
    int inEnd = from + length;
    int outEnd = at + plainLength;
    int in = from;
    int out = at;
    while (true) {
      check(in < inEnd);
      int token = source[in++] & 0xFF;

      int literals = token >>> 4;
      if (literals == EXTENDED) {
        int rest = restOfLength(source, in, inEnd);
        literals += rest;
        in += rest < 255 ? 1 : rest / 255 + 1;
      }
      if (literals <= WILD_COPY_BYTES
          && in <= inEnd - WILD_COPY_BYTES - OFFSET_BYTES
          && out <= outEnd - WILD_COPY_BYTES) {
        wildCopy(source, in, target, out, literals);
      } else {
        check(literals <= inEnd - in && literals <= outEnd - out);
        System.arraycopy(source, in, target, out, literals);
        if (inEnd - in - literals < OFFSET_BYTES) {
          check(in + literals == inEnd && out + literals == outEnd);
          return;
        }
      }
      in += literals;
      out += literals;

      int offset = (char) CHAR.get(source, in);
      in += OFFSET_BYTES;

      int match = (token & 0xF) + MIN_MATCH;
      if (match == EXTENDED + MIN_MATCH) {
        int rest = restOfLength(source, in, inEnd);
        match += rest;
        in += rest < 255 ? 1 : rest / 255 + 1;
      }
      if (offset > out - at) {
        check(match <= outEnd - out);
        copyFromDictionary(dictionary, offset - (out - at), match, target, at, out, outEnd);
        out += match;
        continue;
      }
      // With an offset under eight, a word would be read before all of it had been written.
      if (match <= WILD_COPY_BYTES && offset >= Long.BYTES && out <= outEnd - WILD_COPY_BYTES) {
        wildCopy(target, out - offset, target, out, match);
      } else {
        check(offset != 0 && match <= outEnd - out);
        if (match <= offset) {
          System.arraycopy(target, out - offset, target, out, match);
        } else {
          repeat(target, out - offset, out, out + match);
        }
      }
      out += match;
    }
  }

  /** Copies a match that starts {@code back} bytes before the dictionary's end. */
  private static void copyFromDictionary(
      byte[] dictionary, int back, int match, byte[] target, int at, int out, int outEnd) {
    check(back <= dictionary.length);
    int from = dictionary.length - back;
    if (match <= WILD_COPY_BYTES && back >= WILD_COPY_BYTES && out <= outEnd - WILD_COPY_BYTES) {
      wildCopy(dictionary, from, target, out, match);
    } else {
      System.arraycopy(dictionary, from, target, out, Math.min(match, back));
      repeat(target, at, out + back, out + match); // What is left comes from the block's start.
    }
  }

  /** The sum of the further bytes of a length. There is nearly always just one. */
  private static int restOfLength(byte[] source, int in, int inEnd) {
    check(in < inEnd);
    int first = source[in] & 0xFF;
    return first < 255 ? first : sumOfLengthBytes(source, in, inEnd);
  }

  private static int sumOfLengthBytes(byte[] source, int in, int inEnd) {
    int sum = 0;
    int next;
    do {
      // Neither this byte nor the token's part may make the length overflow.
      check(in < inEnd && sum <= Integer.MAX_VALUE - 255 - EXTENDED - MIN_MATCH);
      next = source[in++] & 0xFF;
      sum += next;
    } while (next == 255);
    return sum;
  }

  /**
   * Copies a match that runs into its own output: offset 2 and length 6 after "ab" add "ababab".
   * Each pass copies all that is there so far, which doubles it.
   */
  private static void repeat(byte[] target, int from, int out, int end) {
    while (out < end) {
      int count = Math.min(out - from, end - out);
      System.arraycopy(target, from, target, out, count);
      out += count;
    }
  }

  /**
   * Copies at least {@code count} bytes and at most {@link #WILD_COPY_BYTES}, lowest first. Later
   * output overwrites the surplus.
   */
  private static void wildCopy(byte[] source, int from, byte[] target, int at, int count) {
    copyWord(source, from, target, at);
    copyWord(source, from + 8, target, at + 8);
    copyWord(source, from + 16, target, at + 16);
    copyWord(source, from + 24, target, at + 24);
    if (count > 32) {
      copyWord(source, from + 32, target, at + 32);
      copyWord(source, from + 40, target, at + 40);
      copyWord(source, from + 48, target, at + 48);
      copyWord(source, from + 56, target, at + 56);
    }
  }

  private static void copyWord(byte[] source, int from, byte[] target, int at) {
    Bytes.putLong(target, at, Bytes.getLong(source, from));
  }

  /** Calling {@link MalformedException#check} instead made decompression about 50% slower. */
  private static void check(boolean condition) {
    if (!condition) {
      throw new MalformedException("a block does not decompress");
    }
  }
}
