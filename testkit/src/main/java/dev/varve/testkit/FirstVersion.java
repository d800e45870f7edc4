package dev.varve.testkit;

import dev.varve.base.GetContext;
import dev.varve.util.Bytes;
import java.util.Arrays;
import java.util.function.Predicate;

/** A point read that takes the first version it is offered. */
public final class FirstVersion extends GetContext {
  /** The source has no version of the key. */
  public static final long ABSENT = -1;

  /** The source has only versions that are newer than the reader. */
  public static final long TOO_NEW = -2;

  private long found;
  private byte[] value = Bytes.empty();

  public FirstVersion() {}

  /** Asks a source, and returns the version's trailer or one of the two constants. */
  public long find(byte[] userKey, long readSequence, Predicate<GetContext> source) {
    setKey(0, userKey, 0);
    sequence = readSequence;
    found = TOO_NEW;
    return source.test(this) ? found : ABSENT;
  }

  @Override
  public boolean offer(long trailer, byte[] bytes, int from, int length) {
    found = trailer;
    value = Arrays.copyOfRange(bytes, from, from + length);
    return true;
  }

  public byte[] value() {
    return value;
  }
}
