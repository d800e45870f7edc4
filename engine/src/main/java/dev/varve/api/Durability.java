package dev.varve.api;

/**
 * What a write survives once it has returned. In every mode, what comes back after a crash is the
 * history up to some point, in whole batches.
 */
public enum Durability {
  /**
   * The default. A write survives a loss of power. Concurrent writers share one sync, and readers
   * see a write only after it.
   */
  SYNCED,

  /**
   * A write survives the death of the process, and after {@link dev.varve.Varve#sync} a loss of
   * power.
   */
  LOGGED,

  /**
   * There is no log: a write survives once it has been flushed, which {@link dev.varve.Varve#sync}
   * and closing do. For callers who keep a log of their own.
   */
  UNLOGGED
}
