package dev.varve.kafka;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Window;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.TimeWindow;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.query.WindowKeyQuery;
import org.apache.kafka.streams.query.WindowRangeQuery;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlyWindowStore;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.WindowStoreIterator;
import org.jspecify.annotations.Nullable;

/**
 * A window store. Its changelog key is the key, the window's start (8) and a sequence number (4)
 * that tells duplicates apart.
 */
class VarveWindowStore extends SegmentedStore implements WindowStore<Bytes, byte[]> {
  static final String KIND = "WINDOW";
  private static final int SUFFIX_BYTES = Long.BYTES + Integer.BYTES;

  private final long windowSizeMs;
  private final boolean retainsDuplicates;

  /**
   * Kafka numbers the changelog's records with a counter of its own, which starts at 0 with each
   * store object. This one must stay equal to it, or a replay would add a second copy of each
   * duplicate.
   */
  private int sequence;

  VarveWindowStore(Settings settings, long windowSizeMs, boolean retainsDuplicates) {
    super(settings, KIND, SUFFIX_BYTES);
    this.windowSizeMs = windowSizeMs;
    this.retainsDuplicates = retainsDuplicates;
  }

  private VarveWindowStore(VarveWindowStore store) {
    super(store);
    this.windowSizeMs = store.windowSizeMs;
    this.retainsDuplicates = store.retainsDuplicates;
    this.sequence = store.sequence;
  }

  @Override
  VarveWindowStore committedView() {
    return new VarveWindowStore(this);
  }

  @Override
  public ReadOnlyWindowStore<Bytes, byte[]> readOnly(IsolationLevel level) {
    return requireNonNull(level, "isolationLevel cannot be null") == IsolationLevel.READ_COMMITTED
        ? committedView()
        : this;
  }

  /** Only joins keep duplicates. */
  @Override
  boolean isScannedByKey() {
    return retainsDuplicates;
  }

  private byte[] changelogKey(Bytes key, long start) {
    return ByteBuffer.allocate(bytesOf(key).length + SUFFIX_BYTES)
        .put(key.get())
        .putLong(start)
        .putInt(sequence)
        .array();
  }

  private static long startOf(byte[] key) {
    return ByteBuffer.wrap(key).getLong(key.length - SUFFIX_BYTES);
  }

  @Override
  Window windowOf(byte[] key) {
    long end = startOf(key) + windowSizeMs;
    return new TimeWindow(startOf(key), end < 0 ? Long.MAX_VALUE : end);
  }

  @Override
  @SuppressWarnings("unchecked") // It is the built-in counterpart of this store.
  void copy(StateStore builtIn, OpenStateStore.Writer writer) {
    try (var all = ((WindowStore<Bytes, byte[]>) builtIn).all()) {
      all.forEachRemaining(
          entry -> {
            advanceSequence();
            writer.accept(changelogKey(entry.key.key(), entry.key.window().start()), entry.value);
          });
    }
  }

  private void advanceSequence() {
    sequence = retainsDuplicates ? (sequence + 1) & Integer.MAX_VALUE : 0;
  }

  /** With duplicates, a null value does nothing: there is no saying which it should delete. */
  @Override
  public void put(Bytes key, byte @Nullable [] value, long windowStart) {
    advanceSequence();
    if (value != null || !retainsDuplicates) {
      put(changelogKey(key, windowStart), value);
    }
  }

  @Override
  public byte @Nullable [] fetch(Bytes key, long windowStart) {
    return get(changelogKey(key, windowStart));
  }

  @Override
  public WindowStoreIterator<byte[]> fetch(Bytes key, long from, long to) {
    return ofOneKey(key, from, to, true);
  }

  @Override
  public WindowStoreIterator<byte[]> backwardFetch(Bytes key, long from, long to) {
    return ofOneKey(key, from, to, false);
  }

  private WindowStoreIterator<byte[]> ofOneKey(Bytes key, long from, long to, boolean forward) {
    class ByStart extends StoreIterator<Long> implements WindowStoreIterator<byte[]> {
      ByStart(StoreIterator.Source<Long> source) {
        super(VarveWindowStore.this, source);
      }
    }
    return new ByStart(
        withKeys(
            scan(requireNonNull(key, "key cannot be null"), key, from, to, forward, any -> true),
            VarveWindowStore::startOf));
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> fetch(
      @Nullable Bytes keyFrom, @Nullable Bytes keyTo, long from, long to) {
    return windowed(scan(keyFrom, keyTo, from, to, true, any -> true));
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetch(
      @Nullable Bytes keyFrom, @Nullable Bytes keyTo, long from, long to) {
    return windowed(scan(keyFrom, keyTo, from, to, false, any -> true));
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> fetchAll(long from, long to) {
    return windowed(scanByTime(from, to, true, false));
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetchAll(long from, long to) {
    return windowed(scanByTime(from, to, false, false));
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> all() {
    return fetchAll(0, Long.MAX_VALUE);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> backwardAll() {
    return backwardFetchAll(0, Long.MAX_VALUE);
  }

  @Override
  @Nullable QueryResult<?> answer(Query<?> query) {
    if (query instanceof WindowKeyQuery<?, ?> one
        && one.getTimeFrom().isPresent()
        && one.getTimeTo().isPresent()) {
      return QueryResult.forResult(
          fetch((Bytes) one.getKey(), one.getTimeFrom().get(), one.getTimeTo().get()));
    } else if (query instanceof WindowRangeQuery<?, ?> all
        && all.getTimeFrom().isPresent()
        && all.getTimeTo().isPresent()) {
      return QueryResult.forResult(fetchAll(all.getTimeFrom().get(), all.getTimeTo().get()));
    }
    return null;
  }
}
