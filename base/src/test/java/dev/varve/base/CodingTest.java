package dev.varve.base;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.error.UnsupportedFormatException;
import dev.varve.util.Printable;
import java.nio.file.Path;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

class CodingTest {
  @Property(seed = "1")
  void readsWhatWasWritten(@ForAll @LongRange(min = 0) long number, @ForAll byte[] bytes) {
    ByteWriter out = new ByteWriter(0);
    out.putVarint(number);
    assertThat(out.length()).isEqualTo(ByteWriter.varintBytes(number));
    out.putSized(bytes);
    out.putLong(number);

    ByteReader in = new ByteReader(out.array(), 0, out.length());
    assertThat(in.getVarint()).isEqualTo(number);
    assertThat(in.getSized()).isEqualTo(bytes);
    assertThat(in.getLong()).isEqualTo(number);
    assertThat(in.hasMore()).isFalse();
  }

  @Test
  void aLengthPastTheEndAllocatesNothing() {
    ByteWriter out = new ByteWriter(0);
    out.putVarint(Integer.MAX_VALUE);
    assertThatThrownBy(new ByteReader(out.array(), 0, out.length())::getSized)
        .isInstanceOf(MalformedException.class);
  }

  @Test
  void printsTextAsItIsAndEverythingElseEscaped() {
    assertThat(Printable.of("Ångström".getBytes(UTF_8))).isEqualTo("Ångström");
    assertThat(Printable.of("a\u001b[2J\\\n".getBytes(UTF_8))).isEqualTo("a\\x1b[2J\\\\\\x0a");
    assertThat(Printable.of(new byte[] {'a', (byte) 0xC2, (byte) 0x9B})).isEqualTo("a\\xc2\\x9b");
    assertThat(Printable.of(new byte[] {(byte) 0xE9, 'z'})).isEqualTo("\\xe9z");
    assertThat(Printable.percent(0.00963)).isEqualTo("0.96%");
    assertThat(Printable.percent(0.000061)).isEqualTo("0.0061%");
    assertThat(Printable.size(3 << 19)).isEqualTo("1.5 MiB");
  }

  @Test
  void anUnknownFieldIsSkippedIfItsTagIsOddAndRefusedIfItIsEven() {
    for (int unknown : new int[] {7, 8}) {
      ByteWriter out = new ByteWriter(16);
      TaggedFields.putNumber(out, unknown, 300);
      TaggedFields.putNumber(out, 2, 42);
      TaggedFields fields = new TaggedFields(new ByteReader(out.array(), 0, out.length()));
      assertThat(fields.number(2)).isEqualTo(42);

      Throwable refusal = catchThrowable(fields::checkRestIsOptional);
      if (unknown == 7) {
        assertThat(refusal).isNull();
      } else {
        assertThat(((MalformedException) refusal).at(Path.of("file"), 0))
            .isInstanceOf(UnsupportedFormatException.class)
            .hasMessageContaining("tag 8");
      }
    }
  }
}
