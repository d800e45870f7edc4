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
 * <p>Thread-local state would be simpler, but would grow with the number of threads, and an
 * application can have millions of virtual threads.
 */
public final class ReaderSlots {
  /** The index of a slot's "taken" flag. The rest of its array is padding against false sharing. */
  private static final int FLAG = 16;

  private static final VarHandle INT = MethodHandles.arrayElementVarHandle(int[].class);

  private final VersionSet versions;
  private final boolean chargesTables;

  private volatile Slot[] slots = {};

  ReaderSlots(VersionSet versions, boolean chargesTables) {
    this.chargesTables = chargesTables;
    this.versions = versions;
  }

  /** Takes a free slot, trying the thread's usual one first. Closing the slot gives it back. */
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
    final Lookup lookup = new Lookup(chargesTables);
    private final int[] taken = new int[2 * FLAG];
    private volatile VersionSet.@Nullable Pin pinned;

    private boolean tryTake() {
      return INT.compareAndSet(taken, FLAG, 0, 1);
    }

    /**
     * Pins the current state, so that its tables stay open during the lookup. The slot keeps the
     * pin for its next user, so most gets do not touch the shared reference count.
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
