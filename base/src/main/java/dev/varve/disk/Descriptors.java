package dev.varve.disk;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Bounds the channels that the JVM's stores keep open for reading, by closing the oldest.
 *
 * <p>They may take a quarter of the process's descriptors. If the process runs out all the same,
 * the cache halves, and then grows back slowly, as a TCP window does.
 *
 * <p>The class's monitor guards the fields. A read of an open channel never takes it, which is why
 * the order is by age and not by use. Channels are closed outside it, as that waits for readers.
 */
final class Descriptors {
  /** With fewer, concurrent readers would keep closing each other's channels before the read. */
  private static final int MIN_CAPACITY = 8;

  private static final long MAX_CAPACITY = Math.max(MIN_CAPACITY, ProcessLimits.descriptors() / 4);
  private static final int EVICTIONS_PER_GROWTH = 64;
  private static final int MAX_WAITS = 20;
  private static final long WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  private static final Set<FileChannel> CACHED = new LinkedHashSet<>();
  private static long capacity = MAX_CAPACITY;
  private static long evictions;

  // Loading a class may take a descriptor, so those that deal with a shortage are loaded before it.
  static {
    try {
      MethodHandles.lookup().ensureInitialized(Failures.class);
      MethodHandles.lookup().ensureInitialized(Pause.class);
    } catch (IllegalAccessException e) {
      throw new LinkageError("a class of this package is out of reach", e);
    }
  }

  private Descriptors() {}

  /** An operation that needs descriptors, and can be repeated if it fails. */
  interface Opener<T> {
    T open() throws IOException;
  }

  /** Runs the opener, giving up cached channels for as long as it fails for want of descriptors. */
  static <T> T open(Opener<T> opener) throws IOException {
    for (int waits = 0; ; ) {
      try {
        return opener.open();
      } catch (IOException e) {
        if (!Failures.isOutOfDescriptors(e) || waits == MAX_WAITS) {
          throw e;
        }
        List<FileChannel> evicted = halve();
        close(evicted);
        if (evicted.isEmpty()) {
          // Other threads may be about to close a channel, or to add one that can be evicted.
          Pause.nanos(WAIT_NANOS);
          waits++;
        }
      }
    }
  }

  /** From now on the channel may be closed at any moment. */
  static void add(FileChannel channel) {
    close(admit(channel));
  }

  static synchronized void remove(FileChannel channel) {
    CACHED.remove(channel);
  }

  private static synchronized List<FileChannel> admit(FileChannel channel) {
    CACHED.add(channel);
    if (CACHED.size() > capacity && ++evictions % EVICTIONS_PER_GROWTH == 0) {
      capacity = Math.min(capacity + 1, MAX_CAPACITY);
    }
    return evictDownTo(capacity);
  }

  private static synchronized List<FileChannel> halve() {
    capacity = Math.max(MIN_CAPACITY, CACHED.size() / 2);
    return evictDownTo(CACHED.size() / 2);
  }

  private static List<FileChannel> evictDownTo(long size) {
    List<FileChannel> evicted = new ArrayList<>();
    for (Iterator<FileChannel> oldest = CACHED.iterator(); CACHED.size() > size; oldest.remove()) {
      evicted.add(oldest.next());
    }
    return evicted;
  }

  private static void close(List<FileChannel> channels) {
    for (FileChannel channel : channels) {
      try {
        channel.close();
      } catch (IOException e) {
        // Nothing was written through it, and the caller may belong to another store.
      }
    }
  }
}
