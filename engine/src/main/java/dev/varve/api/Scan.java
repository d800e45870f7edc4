package dev.varve.api;

import java.util.Iterator;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * The entries of a range, as they were when the scan was opened. It can be walked once, by one
 * thread at a time. It keeps its memtables and tables alive until it is closed or walked to its
 * end.
 *
 * <p>A scan that cannot read throws; it never ends early. Once the scan or its store is closed, a
 * further step throws {@link IllegalStateException}.
 */
public interface Scan extends Iterable<Entry>, AutoCloseable {
  /**
   * The entries in order.
   *
   * @throws IllegalStateException if the scan has already given out its iterator or stream
   */
  @Override
  Iterator<Entry> iterator();

  /** The entries in order. Closing the stream closes the scan. */
  default Stream<Entry> stream() {
    int traits = Spliterator.ORDERED | Spliterator.DISTINCT | Spliterator.NONNULL;
    return StreamSupport.stream(Spliterators.spliteratorUnknownSize(iterator(), traits), false)
        .onClose(this::close);
  }

  /** Lets go of the scan's files and memory. Any thread may call it, any number of times. */
  @Override
  void close();
}
