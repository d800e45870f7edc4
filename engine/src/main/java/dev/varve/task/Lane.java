package dev.varve.task;

/** Kinds of task that must not wait for each other's threads. */
public enum Lane {
  /** Flushes and housekeeping, which writers may be waiting for. */
  SHORT,
  /** Compactions. */
  LONG,
  /** The user's listener, which may do anything. */
  LISTENER
}
