package dev.varve.sstable.block;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.base.MalformedException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The oracle is lz4-java, which runs the format's reference code wherever that loads. */
class Lz4Test {
  private static final LZ4Factory ORACLE = LZ4Factory.fastestInstance();

  /** Wider than any copy that overshoots. */
  private static final int MARGIN = 100;

  @Property(seed = "1", tries = 3000)
  void theOracleReadsWhatWeWrite(@ForAll long seed) {
    assertRoundTrip(sample(new Random(seed)));
  }

  @Property(seed = "2", tries = 2000)
  void weReadWhatTheOracleWrites(@ForAll long seed) {
    byte[] plain = sample(new Random(seed));
    for (LZ4Compressor compressor : List.of(ORACLE.fastCompressor(), ORACLE.highCompressor(3))) {
      assertThat(decompress(compressor.compress(plain), plain.length)).isEqualTo(plain);
    }
  }

  @Test
  void everyShortLengthAndPeriodRoundTrips() {
    for (int length = 0; length < 600; length++) {
      for (int period : new int[] {1, 2, 3, 7, 8, 9, 15, 31, 32, 33, 64, 65, 270, 600}) {
        byte[] plain = new byte[length];
        new Random(period).nextBytes(plain);
        for (int i = period; i < length; i++) {
          plain[i] = plain[i - period];
        }
        assertRoundTrip(plain);
      }
    }
  }

  @Test
  void matchesReachExactlyAsFarAsAnOffsetCan() {
    assertThat(compressedLengthOfRepeatAt(65_535))
        .isLessThan(compressedLengthOfRepeatAt(65_536) - 20);
  }

  private static int compressedLengthOfRepeatAt(int distance) {
    byte[] text = "the quick brown fox jumps over a lazy dog".getBytes(UTF_8);
    byte[] plain = new byte[distance + text.length];
    System.arraycopy(text, 0, plain, 0, text.length);
    System.arraycopy(text, 0, plain, distance, text.length);
    assertRoundTrip(plain);
    return compress(new Lz4(), plain).length;
  }

  @Test
  void recordsCompressAboutAsWellAsWithTheOracle() {
    Random random = new Random(3);
    long ours = 0;
    long theirs = 0;
    for (int block = 0; block < 200; block++) {
      StringBuilder text = new StringBuilder();
      while (text.length() < CompressionType.LZ4.blockBytes()) {
        text.append("{\"id\":" + random.nextInt() + ",\"age\":" + random.nextInt(99) + "}");
      }
      byte[] plain = text.toString().getBytes(UTF_8);
      ours += compress(new Lz4(), plain).length;
      theirs += ORACLE.fastCompressor().compress(plain).length;
    }
    assertThat(ours).isLessThan(theirs * 102 / 100);
  }

  /** Positions start again after about 32,000 blocks, so this passes that point twice. */
  @Test
  void outputDoesNotDependOnEarlierBlocks() {
    Random random = new Random(4);
    byte[][] plain = new byte[7][];
    byte[][] expected = new byte[plain.length][];
    for (int i = 0; i < plain.length; i++) {
      plain[i] = sample(random, 300);
      expected[i] = compress(new Lz4(), plain[i]);
    }
    Lz4 used = new Lz4();
    for (int round = 0; round < 70_000; round++) {
      int i = random.nextInt(plain.length);
      assertThat(compress(used, plain[i])).isEqualTo(expected[i]);
    }
  }

  @Property(seed = "5", tries = 10_000)
  void damageIsRefusedOrReadAsTheFormatSays(@ForAll long seed) {
    Random random = new Random(seed);
    byte[] plain = sample(random, random.nextInt(1500));
    byte[] block = compress(new Lz4(), plain);
    for (int i = random.nextInt(3); i >= 0; i--) {
      int[] values = {0, 0x0F, 0xF0, 0xFF, random.nextInt()};
      block[random.nextInt(block.length)] = (byte) values[random.nextInt(values.length)];
    }
    byte[] found;
    try {
      found = decompress(block, plain.length);
    } catch (MalformedException e) {
      assertThatThrownBy(() -> decodeByteByByte(block, plain.length))
          .isInstanceOf(RuntimeException.class);
      return;
    }
    assertThat(found).isEqualTo(decodeByteByByte(block, plain.length));
  }

  /**
   * The format in its simplest form, which throws on a bad block. Decoders differ in which damaged
   * blocks they let pass, so the oracle cannot judge those.
   */
  private static byte[] decodeByteByByte(byte[] block, int plainLength) {
    ByteBuffer in = ByteBuffer.wrap(block).order(ByteOrder.LITTLE_ENDIAN);
    ByteBuffer out = ByteBuffer.allocate(plainLength);
    while (true) {
      int token = in.get() & 0xFF;
      for (int i = length(token >>> 4, in); i > 0; i--) {
        out.put(in.get());
      }
      if (!in.hasRemaining() && !out.hasRemaining()) {
        return out.array();
      }
      int offset = in.getChar();
      for (int i = length(token & 0xF, in) + 4; i > 0; i--) {
        out.put(out.get(Objects.checkIndex(out.position() - offset, out.position())));
      }
    }
  }

  private static int length(int field, ByteBuffer in) {
    int length = field;
    for (boolean more = field == 15; more; ) {
      int next = in.get() & 0xFF;
      length += next;
      more = next == 255;
    }
    return length;
  }

  @Property(seed = "6", tries = 50)
  void aCutBlockOrAWrongLengthIsRefused(@ForAll long seed) {
    byte[] plain = sample(new Random(seed), 400);
    byte[] block = compress(new Lz4(), plain);
    for (int length = 0; length < block.length; length++) {
      assertRefused(Arrays.copyOf(block, length), plain.length);
    }
    assertRefused(Arrays.copyOf(block, block.length + 1), plain.length);
    for (int wrong : new int[] {0, 200, 399, 401, 1000}) {
      assertRefused(block, wrong);
    }
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "an offset of zero, 10610000506262626262, 10",
    "a match before the start, 10610200506262626262, 10",
    "a match past the end, 1f610100ff00506262626262, 10",
    "no last sequence, 10610100, 5",
    "half an offset, 106101, 5",
    "a literal length without an end, f0ffff, 600",
    "a match length without an end, 1f610100ffff, 600"
  })
  void refuses(String fault, String hex, int plainLength) {
    assertRefused(HexFormat.of().parseHex(hex), plainLength);
  }

  @Test
  void aLengthThatOverflowsIsRefused() {
    for (String start : List.of("f0", "1f610100")) {
      byte[] head = HexFormat.of().parseHex(start);
      byte[] block = Arrays.copyOf(head, Integer.MAX_VALUE / 255 + 1000);
      Arrays.fill(block, head.length, block.length - 500, (byte) 255);
      assertRefused(block, 1000);
    }
  }

  @Test
  void aLongValueThatRepeatsItselfIsHalved() {
    for (int half = 3000; half < 60_000; half += 1777) {
      byte[] plain = new byte[2 * half];
      new Random(half).nextBytes(plain);
      System.arraycopy(plain, 0, plain, half, half);
      assertThat(compress(new Lz4(), plain).length).isLessThan(half + half / 20);
    }
  }

  /** Dictionary and block are one text, so matches lie in either and across their border. */
  @Property(seed = "1", tries = 500)
  void aBlockComesBackThroughItsDictionaryAndAnyDamageIsRefusedOrStaysInBounds(@ForAll long seed) {
    Random random = new Random(seed);
    int border = random.nextInt(8, 1 << random.nextInt(4, 16));
    byte[] text = sample(random, border + random.nextInt(1 << random.nextInt(15)));
    byte[] dictionary = Arrays.copyOf(text, border);
    byte[] plain = Arrays.copyOfRange(text, border, text.length);
    byte[] block = new byte[Compressor.maxCompressedLength(plain.length)];
    int length =
        new Lz4DictionaryCompressor(dictionary).compress(text, border, plain.length, block, 0);

    byte[] target = padded(new byte[plain.length]);
    Lz4.decompress(block, 0, length, target, MARGIN, plain.length, dictionary);
    assertThat(unpadded(target)).isEqualTo(plain);

    block[random.nextInt(length)] = (byte) random.nextInt();
    assertThat(
            catchThrowable(
                () -> Lz4.decompress(block, 0, length, target, MARGIN, plain.length, dictionary)))
        .matches(e -> e == null || e instanceof MalformedException);
    assertMarginsUntouched(target);
  }

  private static void assertRoundTrip(byte[] plain) {
    byte[] block = compress(new Lz4(), plain);
    assertThat(ORACLE.safeDecompressor().decompress(block, plain.length)).isEqualTo(plain);
    assertThat(decompress(block, plain.length)).isEqualTo(plain);
  }

  private static void assertRefused(byte[] block, int plainLength) {
    assertThatThrownBy(() -> decompress(block, plainLength))
        .isInstanceOf(MalformedException.class)
        .hasMessage("a block does not decompress");
  }

  /** Compresses between arrays with no room to spare, and again in the middle of larger ones. */
  private static byte[] compress(Lz4 lz4, byte[] plain) {
    int room = Compressor.maxCompressedLength(plain.length);
    byte[] tight = new byte[room];
    byte[] block = Arrays.copyOf(tight, lz4.compress(plain, 0, plain.length, tight, 0));
    byte[] target = padded(new byte[room]);
    int length = lz4.compress(padded(plain), MARGIN, plain.length, target, MARGIN);
    assertThat(Arrays.copyOf(unpadded(target), length)).isEqualTo(block);
    return block;
  }

  /**
   * Decompresses in the middle of larger arrays, where a stray write shows in the margins, and
   * between exact ones, where a stray read throws.
   */
  private static byte[] decompress(byte[] block, int plainLength) {
    byte[] target = padded(new byte[plainLength]);
    byte[] tight = new byte[plainLength];
    try {
      Lz4.decompress(padded(block), MARGIN, block.length, target, MARGIN, plainLength);
    } catch (MalformedException e) {
      assertMarginsUntouched(target);
      assertThatThrownBy(() -> Lz4.decompress(block, 0, block.length, tight, 0, plainLength))
          .isInstanceOf(MalformedException.class);
      throw e;
    }
    Lz4.decompress(block, 0, block.length, tight, 0, plainLength);
    assertThat(unpadded(target)).isEqualTo(tight);
    return tight;
  }

  private static byte[] padded(byte[] bytes) {
    byte[] padded = new byte[bytes.length + 2 * MARGIN];
    for (int i = 0; i < MARGIN; i++) {
      padded[i] = (byte) i;
      padded[padded.length - 1 - i] = (byte) ~i;
    }
    System.arraycopy(bytes, 0, padded, MARGIN, bytes.length);
    return padded;
  }

  private static byte[] unpadded(byte[] padded) {
    assertMarginsUntouched(padded);
    return Arrays.copyOfRange(padded, MARGIN, padded.length - MARGIN);
  }

  private static void assertMarginsUntouched(byte[] padded) {
    assertThat(padded)
        .isEqualTo(padded(Arrays.copyOfRange(padded, MARGIN, padded.length - MARGIN)));
  }

  private static byte[] sample(Random random) {
    return sample(random, random.nextInt(1 << random.nextInt(19)));
  }

  /** Stretches of random bytes and of repeats, with lengths and offsets of every magnitude. */
  private static byte[] sample(Random random, int length) {
    byte[] plain = new byte[length];
    int alphabet = 1 << random.nextInt(1, 9);
    for (int at = 0; at < length; ) {
      int end = Math.min(length, at + 1 + random.nextInt(1 << random.nextInt(11)));
      int offset = random.nextBoolean() ? 0 : Math.min(at, random.nextInt(1 << random.nextInt(18)));
      for (; at < end; at++) {
        plain[at] = offset == 0 ? (byte) random.nextInt(alphabet) : plain[at - offset];
      }
    }
    return plain;
  }
}
