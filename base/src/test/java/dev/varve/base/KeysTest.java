package dev.varve.base;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

class KeysTest {
  @Provide
  Arbitrary<byte[]> keys() {
    return Arbitraries.of((byte) 0, (byte) 1, (byte) 0x80, (byte) 0xFF)
        .array(byte[].class)
        .ofMaxSize(18);
  }

  @Property(seed = "1", tries = 3000)
  void keysCompareAsUnsignedBytes(@ForAll("keys") byte[] a, @ForAll("keys") byte[] b) {
    assertThat(Integer.signum(Keys.compare(a, b)))
        .isEqualTo(Integer.signum(Arrays.compareUnsigned(a, b)));
  }

  @Property(seed = "1", tries = 3000)
  void wordsOrderKeysOrAdmitThatTheyCannot(@ForAll("keys") byte[] a, @ForAll("keys") byte[] b) {
    long wordA = Keys.word(a, 0, a.length);
    long wordB = Keys.word(b, 0, b.length);
    if (wordA == wordB && Keys.isPartial(wordA)) {
      assertThat(Keys.sharedPrefix(a, b)).isGreaterThanOrEqualTo(Keys.WORD_BYTES);
    } else {
      assertThat(Long.compare(wordA, wordB))
          .isEqualTo(Integer.signum(Arrays.compareUnsigned(a, b)));
    }
  }

  @Property(seed = "1")
  void countsTheWordsBelow(@ForAll long[] words, @ForAll long word) {
    Arrays.sort(words);
    assertThat(Keys.countBelow(words, word))
        .isEqualTo(Arrays.stream(words).filter(w -> w < word).count());
  }

  @Property(seed = "1")
  void eachKeyspaceIsOneUnbrokenRange(
      @ForAll @IntRange(min = 0) int keyspace,
      @ForAll @IntRange(min = 0) int other,
      @ForAll("keys") byte[] key) {
    byte[] stored = StoredKey.of(other, key);
    boolean inside =
        Keys.compare(StoredKey.of(keyspace, new byte[0]), stored) <= 0
            && Keys.compare(stored, StoredKey.endOf(keyspace)) < 0;
    assertThat(inside).isEqualTo(keyspace == other);
    assertThat(StoredKey.userKey(stored)).isEqualTo(key);
    assertThat(StoredKey.keyspace(stored, 0, StoredKey.prefixBytes(other))).isEqualTo(other);
  }
}
