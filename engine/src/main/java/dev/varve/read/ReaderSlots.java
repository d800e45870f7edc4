package dev.varve.read;

import dev.varve.version.ReadState;
import dev.varve.version.VersionSet;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Lends each running lookup a slot: a pinned {@link ReadState}, scratch arrays and counters. A
 * thread nearly always gets the same slot, so pinning and counting write to no shared memory. A
 * reader never waits: if all slots are taken, it adds more.
 *
 * <p>Thread-local state would be simpler, but grows with the number of threads, which may be
 * virtual.
 */
public final class ReaderSlots {
  /**
   * A slot's flag sits in the middle of an array, so that no other slot's shares its cache line.
   */
  private static final int FLAG = 16;

  private static final VarHandle INT = MethodHandles.arrayElementVarHandle(int[].class);

  private final VersionSet versions;

  private volatile Slot[] slots = {};

  ReaderSlots(VersionSet versions) {
    this.versions = versions;
  }

  Slot take() {
    int start = (int) Thread.currentThread().getId();
    while (true) {
      Slot[] all = slots;
      for (int i = 0; i < all.length; i++) {
        Slot slot = all[(start + i) & (all.length - 1)];
        if (slot.tryTake()) {
          return slot;
        }
      }
      grow(all);
    }
  }

  private synchronized void grow(Slot[] full) {
    if (slots.length == full.length) {
      int least = 4 * Integer.highestOneBit(Runtime.getRuntime().availableProcessors());
      Slot[] more = new Slot[Math.max(least, 2 * full.length)];
      Arrays.setAll(more, i -> i < full.length ? full[i] : new Slot());
      slots = more;
    }
  }

  /**
   * Makes idle slots let go of a state that has been replaced, so that its memory and files can go.
   */
  void unpinStale() {
    for (Slot slot : slots) {
      slot.unpinIfStale();
    }
  }

  /** Adds up a counter of all the slots. The sum is exact when no read is running. */
  public long sum(ToLongFunction<Lookup> counter) {
    return Arrays.stream(slots).map(slot -> slot.lookup).mapToLong(counter).sum();
  }

  /** What one lookup has to itself. */
  final class Slot implements AutoCloseable {
    final Lookup lookup = new Lookup();
    private final int[] taken = new int[2 * FLAG];
    private volatile VersionSet.@Nullable Pin pinned;

    private boolean tryTake() {
      return INT.compareAndSet(taken, FLAG, 0, 1);
    }

    /**
     * The current state. The slot keeps its reference for the next reader, which saves two shared
     * writes.
     */
    ReadState pin() {
      VersionSet.Pin pin = pinned;
      if (pin == null || isStale(pin)) {
        unpin();
        pin = versions.pin();
        pinned = pin;
      }
      return pin.state();
    }

    /** Gives the slot back. */
    @Override
    public void close() {
      lookup.finish();
      INT.setVolatile(taken, FLAG, 0);
      unpinIfStale();
    }

    /**
     * Whoever replaces the state calls this, and so does whoever gives the slot back. Each makes
     * its own change before it looks at the other's, so at least one of them finds the stale state.
     */
    private void unpinIfStale() {
      for (VersionSet.Pin pin = pinned; pin != null && isStale(pin) && tryTake(); pin = pinned) {
        unpin();
        INT.setVolatile(taken, FLAG, 0);
      }
    }

    @SuppressWarnings("ReferenceEquality") // It asks whether the state has been replaced.
    private boolean isStale(VersionSet.Pin pin) {
      return pin.state() != versions.current();
    }

    private void unpin() {
      VersionSet.Pin pin = pinned;
      if (pin != null) {
        pinned = null;
        pin.close();
      }
    }
  }
}
