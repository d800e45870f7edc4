package dev.varve.disk;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** Bounds the channels that are open for reading, by closing the oldest. Takes no lock. */
final class Descriptors {
  private static final int LIMIT = 128;

  private final AtomicReferenceArray<@Nullable FileChannel> ring =
      new AtomicReferenceArray<>(LIMIT);
  private final AtomicInteger hand = new AtomicInteger();

  void add(FileChannel channel) throws IOException {
    for (int i = 0; i < LIMIT; i++) {
      FileChannel occupant = ring.get(i);
      if ((occupant == null || !occupant.isOpen()) && ring.compareAndSet(i, occupant, channel)) {
        return;
      }
    }
    FileChannel evicted = ring.getAndSet(Math.floorMod(hand.getAndIncrement(), LIMIT), channel);
    if (evicted != null) {
      evicted.close();
    }
  }
}
