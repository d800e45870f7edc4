package dev.varve.labs.check;

import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One run of one check. It makes the student's objects and the random cases, and always knows which
 * case is running, so that even an endless loop can be explained by its input.
 */
public final class Trial {
  private static final int CASES_OF_EACH_SIZE = 20;
  private static final int LONGEST_LIST_SHOWN = 12;

  /** What must hold for every case. */
  interface Property<T> {
    void check(List<T> items) throws Exception;
  }

  private final Class<?> student;
  private final Random random;
  private final Runnable onNewCase;
  private volatile Supplier<String> given = () -> "";
  private volatile Supplier<String> step = () -> "";
  private String remark = "";
  private double partialScore;

  public Trial(Class<?> student, long seed, Runnable onNewCase) {
    this.student = student;
    // The first numbers of a Random are alike for seeds that are alike.
    this.random = new Random(new SplittableRandom(seed).nextLong());
    this.onNewCase = onNewCase;
  }

  Random random() {
    return random;
  }

  /** A new object of the student's class, so that nothing is remembered in its fields. */
  <T> T fresh(Class<T> lab) throws ReflectiveOperationException {
    Mistake.unless(
        lab.isAssignableFrom(student),
        "%s must implement %s, as it did in the starter.",
        student.getSimpleName(),
        lab.getSimpleName());
    Constructor<?> constructor = student.getDeclaredConstructor();
    constructor.setAccessible(true);
    return lab.cast(constructor.newInstance());
  }

  /** Starts a case. */
  void given(Supplier<String> description) {
    given = description;
    step = () -> "";
    onNewCase.run();
  }

  /** Says what is being done within the case. */
  void step(Supplier<String> description) {
    step = description;
  }

  /** Figures that are worth showing even if the check passes. */
  void remark(String figures) {
    remark = figures;
  }

  /** What the check earns although it fails, from 0 to 1. */
  void scoreAtLeast(double score) {
    partialScore = score;
  }

  /**
   * Tries random cases, the smaller ones first. Of the first that fails it leaves out all the items
   * that it can, and throws the failure of what remains.
   */
  <T> void forAll(
      int largestSize,
      IntFunction<List<T>> cases,
      Function<List<T>, String> describe,
      Property<T> property)
      throws Exception {
    Property<T> described =
        items -> {
          given(() -> describe.apply(items));
          property.check(items);
        };
    for (int size = 0; size <= largestSize; size++) {
      for (int i = 0; i < CASES_OF_EACH_SIZE; i++) {
        List<T> items = cases.apply(size);
        if (fails(described, items)) {
          described.check(shrink(described, items));
          throw new Mistake(
              "This failed once, and passed when it was tried again. Is something kept in a static field?");
        }
      }
    }
  }

  /** Returns a failing case from which no single item can be left out. */
  private static <T> List<T> shrink(Property<T> property, List<T> failing) {
    for (int i = 0; i < failing.size(); i++) {
      List<T> smaller = new ArrayList<>(failing);
      smaller.remove(i);
      if (fails(property, smaller)) {
        return shrink(property, smaller);
      }
    }
    return failing;
  }

  private static <T> boolean fails(Property<T> property, List<T> items) {
    try {
      property.check(items);
      return false;
    } catch (Exception | Mistake | AssertionError | StackOverflowError e) {
      return true;
    }
  }

  /** The running case and step. Any thread may ask. */
  public String situation() {
    return (given.get() + "\n" + step.get()).strip();
  }

  public String remark() {
    return remark;
  }

  public double partialScore() {
    return partialScore;
  }

  /** Whether this failure's message was written for the student. */
  public static boolean isExplained(Throwable failure) {
    return failure instanceof Mistake;
  }

  /** A student's list may be null, or very long. */
  static String show(@Nullable List<?> items) {
    return items == null || items.size() <= LONGEST_LIST_SHOWN
        ? String.valueOf(items)
        : format(
            "%s and %,d more",
            items.subList(0, LONGEST_LIST_SHOWN), items.size() - LONGEST_LIST_SHOWN);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be one more dependency.
  static String format(String pattern, @Nullable Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }
}
