package dev.varve.kafka;

import static java.util.Objects.requireNonNull;

import java.util.NoSuchElementException;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.jspecify.annotations.Nullable;

/** Kafka's iterator over some source of entries. It lets go of the source at its end. */
class StoreIterator<K> implements KeyValueIterator<K, byte[]> {
  /** Entries one after another. */
  interface Source<K> extends AutoCloseable {
    /** Null at the end. */
    @Nullable KeyValue<K, byte[]> next();

    @Override
    default void close() {}
  }

  private final VarveStateStore store;
  private final Source<K> source;
  private @Nullable KeyValue<K, byte[]> peeked;
  private boolean ended;

  StoreIterator(VarveStateStore store, Source<K> source) {
    this.store = store;
    this.source = source;
  }

  @Override
  public boolean hasNext() {
    if (store instanceof SegmentedStore && !store.isOpen()) {
      return false; // Kafka's contract for windows and sessions, where a key-value store throws.
    } else if (peeked == null && !ended) {
      peeked = store.call(open -> source.next());
      if (peeked == null) {
        close();
      }
    }
    return peeked != null;
  }

  @Override
  public K peekNextKey() {
    return peek().key;
  }

  @Override
  public KeyValue<K, byte[]> next() {
    KeyValue<K, byte[]> next = peek();
    peeked = null;
    return next;
  }

  private KeyValue<K, byte[]> peek() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return requireNonNull(peeked);
  }

  @Override
  public void close() {
    ended = true;
    source.close();
  }
}
