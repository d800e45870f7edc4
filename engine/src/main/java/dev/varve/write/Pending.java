package dev.varve.write;

import dev.varve.batch.Guard;
import org.jspecify.annotations.Nullable;

/** A batch on its way through the write path. Its state belongs to the holder of the write lock. */
final class Pending {
  final byte[] batch;
  final Guard guard;

  /** The next batch of its group. */
  @Nullable Pending next;

  boolean done;
  boolean applied;

  /** Why it alone was turned away. The store is none the worse. */
  @Nullable RuntimeException refusal;

  Pending(byte[] batch, Guard guard) {
    this.batch = batch;
    this.guard = guard;
  }
}
