package dev.varve.read;

import dev.varve.tree.View;
import dev.varve.tree.Views;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** What one lookup needs to itself: a reference to a view, scratch arrays and counters. */
final class ReaderSlot {
  /** The flag sits in the middle of an array, so that no other slot's shares its cache line. */
  private static final int FLAG = 16;

  private static final VarHandle INT = MethodHandles.arrayElementVarHandle(int[].class);

  final Lookup lookup = new Lookup();
  private final int[] taken = new int[2 * FLAG];
  private volatile @Nullable View view;

  boolean tryTake() {
    return INT.compareAndSet(taken, FLAG, 0, 1);
  }

  /** The current view. The slot keeps its reference for the next reader, which saves two writes. */
  View pin(Views views) {
    View held = view;
    if (held == null || held != views.current()) {
      dropView();
      held = views.acquire();
      view = held;
    }
    return held;
  }

  void giveBack(Views views) {
    INT.setVolatile(taken, FLAG, 0);
    dropViewIfStale(views);
  }

  /**
   * Both sides call this: whoever replaced the view, and whoever gave the slot back. Each acts
   * before it looks, so at least one of them sees the other.
   */
  void dropViewIfStale(Views views) {
    for (View held = view; held != null && held != views.current() && tryTake(); held = view) {
      dropView();
      INT.setVolatile(taken, FLAG, 0);
    }
  }

  private void dropView() {
    View held = view;
    if (held != null) {
      view = null;
      held.release();
    }
  }
}
