package dev.varve.filter;

import java.util.stream.Stream;

/** Makes threads that add the same key take turns, so that only one is told that it was new. */
final class KeyLocks {
  private static final Object[] LOCKS = Stream.generate(Object::new).limit(1024).toArray();

  private KeyLocks() {}

  static Object of(long hash) {
    return LOCKS[(int) hash & (LOCKS.length - 1)];
  }
}
