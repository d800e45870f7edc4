package dev.varve.task;

/**
 * One caller's loop of attempts at a conditional write. If all who lose simply tried again, each
 * commit would cost one attempt of every other caller. So those who keep losing take turns.
 */
public interface Retry extends AutoCloseable {
  /** For a loop that nobody else can disturb. */
  Retry NONE = () -> {};

  /** An attempt has failed. This may wait for the caller's turn. */
  void afterConflict();

  /** Ends the caller's turn. */
  @Override
  default void close() {}
}
