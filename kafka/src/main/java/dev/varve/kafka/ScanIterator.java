package dev.varve.kafka;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Entry;
import dev.varve.api.Scan;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.jspecify.annotations.Nullable;

/** A scan as Kafka's iterator. It shows the store as it was when it was opened. */
final class ScanIterator implements KeyValueIterator<Bytes, byte[]> {
  private final Scan scan;
  private final Iterator<Entry> entries;
  private final String store;
  private @Nullable KeyValue<Bytes, byte[]> peeked;

  ScanIterator(Scan scan, String store) {
    this.scan = scan;
    this.entries = scan.iterator();
    this.store = store;
  }

  @Override
  public boolean hasNext() {
    try {
      if (peeked == null && entries.hasNext()) {
        Entry entry = entries.next();
        peeked = KeyValue.pair(Bytes.wrap(entry.key()), entry.value());
      }
    } catch (RuntimeException e) {
      throw StoreExceptions.forKafka(store, e);
    }
    return peeked != null;
  }

  @Override
  public Bytes peekNextKey() {
    return peek().key;
  }

  @Override
  public KeyValue<Bytes, byte[]> next() {
    KeyValue<Bytes, byte[]> next = peek();
    peeked = null;
    return next;
  }

  private KeyValue<Bytes, byte[]> peek() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return requireNonNull(peeked);
  }

  @Override
  public void close() {
    scan.close();
  }
}
