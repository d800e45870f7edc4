package dev.varve.read;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Lends a {@link ReaderSlot} to each running lookup. A thread nearly always gets the same one, so
 * readers write to no shared memory. A reader never waits: if all are taken, there are more.
 *
 * <p>Thread-local state would be simpler, but grows with the number of threads, which may be
 * virtual.
 */
final class ReaderSlots {
  private final AtomicReference<ReaderSlot[]> slots =
      new AtomicReference<>(grown(new ReaderSlot[0]));

  ReaderSlot take() {
    int start = (int) Thread.currentThread().getId();
    while (true) {
      ReaderSlot[] all = requireNonNull(slots.get());
      for (int i = 0; i < all.length; i++) {
        ReaderSlot slot = all[(start + i) & (all.length - 1)];
        if (slot.tryTake()) {
          return slot;
        }
      }
      slots.compareAndSet(all, grown(all));
    }
  }

  private static ReaderSlot[] grown(ReaderSlot[] old) {
    int least = 4 * Integer.highestOneBit(Runtime.getRuntime().availableProcessors());
    ReaderSlot[] more = new ReaderSlot[Math.max(least, 2 * old.length)];
    Arrays.setAll(more, i -> i < old.length ? old[i] : new ReaderSlot());
    return more;
  }

  List<ReaderSlot> all() {
    return List.of(requireNonNull(slots.get()));
  }
}
