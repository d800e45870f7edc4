package dev.varve.labs.check;

/**
 * One property of a student's class, with a name that a teacher can grade by.
 *
 * @param body throws a {@link Mistake} if the property does not hold
 */
public record Check(String name, Body body) {
  /** Whatever it throws is the student's failure, and is explained to them. */
  public interface Body {
    void run(Trial trial) throws Exception;
  }
}
