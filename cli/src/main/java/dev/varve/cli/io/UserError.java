package dev.varve.cli.io;

/** Something that the user can put right. It is shown as one line, with no stack trace. */
public final class UserError extends RuntimeException {
  private static final long serialVersionUID = 1;

  public UserError(String message) {
    super(message);
  }

  public static void check(boolean condition, String message) {
    if (!condition) {
      throw new UserError(message);
    }
  }

  /** For long loops, so that Ctrl-C in the shell can end them. */
  public static void checkNotInterrupted() {
    check(!Thread.currentThread().isInterrupted(), "interrupted");
  }
}
