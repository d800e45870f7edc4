package dev.varve.labs.check;

import org.jspecify.annotations.Nullable;

/**
 * A wrong answer, in the lesson's words. It is an Error, so that it passes through a student's
 * {@code catch (Exception e)}.
 */
final class Mistake extends Error {
  private static final long serialVersionUID = 1;

  Mistake(String pattern, @Nullable Object... values) {
    super(Trial.format(pattern, values));
  }

  static void unless(boolean right, String pattern, @Nullable Object... values) {
    if (!right) {
      throw new Mistake(pattern, values);
    }
  }
}
