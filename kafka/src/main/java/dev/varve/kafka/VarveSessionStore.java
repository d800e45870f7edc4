package dev.varve.kafka;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.kstream.Window;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.query.WindowRangeQuery;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlySessionStore;
import org.apache.kafka.streams.state.SessionStore;
import org.jspecify.annotations.Nullable;

/**
 * A session store. Its changelog key is the key, the session's end (8) and its start (8), so a
 * session expires by its end.
 */
class VarveSessionStore extends SegmentedStore implements SessionStore<Bytes, byte[]> {
  private static final int SUFFIX_BYTES = 2 * Long.BYTES;

  VarveSessionStore(Settings settings) {
    super(settings, "SESSION", SUFFIX_BYTES);
  }

  private VarveSessionStore(VarveSessionStore store) {
    super(store);
  }

  @Override
  VarveSessionStore committedView() {
    return new VarveSessionStore(this);
  }

  @Override
  public ReadOnlySessionStore<Bytes, byte[]> readOnly(IsolationLevel level) {
    return requireNonNull(level, "isolationLevel cannot be null") == IsolationLevel.READ_COMMITTED
        ? committedView()
        : this;
  }

  @Override
  boolean isScannedByKey() {
    return true;
  }

  private static byte[] changelogKey(Windowed<Bytes> session) {
    return changelogKey(session.key(), session.window().start(), session.window().end());
  }

  private static byte[] changelogKey(Bytes key, long start, long end) {
    return ByteBuffer.allocate(bytesOf(key).length + SUFFIX_BYTES)
        .put(key.get())
        .putLong(end)
        .putLong(start)
        .array();
  }

  private static long startOf(byte[] key) {
    return ByteBuffer.wrap(key).getLong(key.length - Long.BYTES);
  }

  @Override
  Window windowOf(byte[] key) {
    return new SessionWindow(startOf(key), ByteBuffer.wrap(key).getLong(key.length - SUFFIX_BYTES));
  }

  @Override
  @SuppressWarnings("unchecked") // It is the built-in counterpart of this store.
  void copy(StateStore builtIn, OpenStateStore.Writer writer) {
    // Kafka's store for emit-on-close holds plain values even in the headers format.
    boolean addsHeaders =
        format == DslStoreFormat.HEADERS && !(builtIn instanceof HeadersBytesStore);
    try (var all = ((SessionStore<Bytes, byte[]>) builtIn).fetch(null, null)) {
      all.forEachRemaining(
          entry ->
              writer.accept(
                  changelogKey(entry.key),
                  addsHeaders
                      ? HeadersBytesStore.convertToHeaderFormat(entry.value)
                      : entry.value));
    }
  }

  @Override
  public void put(Windowed<Bytes> session, byte @Nullable [] aggregate) {
    put(changelogKey(session), aggregate);
  }

  @Override
  public void remove(Windowed<Bytes> session) {
    put(session, null);
  }

  @Override
  public byte @Nullable [] fetchSession(Bytes key, long start, long end) {
    return get(changelogKey(key, start, end));
  }

  private KeyValueIterator<Windowed<Bytes>, byte[]> find(
      @Nullable Bytes keyFrom,
      @Nullable Bytes keyTo,
      long earliestEnd,
      long latestStart,
      boolean forward) {
    return windowed(
        scan(
            keyFrom,
            keyTo,
            earliestEnd,
            Long.MAX_VALUE,
            forward,
            key -> startOf(key) <= latestStart));
  }

  /**
   * Emit-on-close asks this. A jump of the stream time must not keep it from the sessions that have
   * yet to be emitted.
   */
  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> findSessions(long earliestEnd, long latestEnd) {
    return windowed(scanByTime(earliestEnd, latestEnd, true, true));
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> findSessions(
      Bytes key, long earliestEnd, long latestStart) {
    return find(requireNonNull(key, "key cannot be null"), key, earliestEnd, latestStart, true);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFindSessions(
      Bytes key, long earliestEnd, long latestStart) {
    return find(requireNonNull(key, "key cannot be null"), key, earliestEnd, latestStart, false);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> findSessions(
      @Nullable Bytes keyFrom, @Nullable Bytes keyTo, long earliestEnd, long latestStart) {
    return find(keyFrom, keyTo, earliestEnd, latestStart, true);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFindSessions(
      @Nullable Bytes keyFrom, @Nullable Bytes keyTo, long earliestEnd, long latestStart) {
    return find(keyFrom, keyTo, earliestEnd, latestStart, false);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> fetch(Bytes key) {
    return findSessions(key, 0, Long.MAX_VALUE);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetch(Bytes key) {
    return backwardFindSessions(key, 0, Long.MAX_VALUE);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> fetch(
      @Nullable Bytes keyFrom, @Nullable Bytes keyTo) {
    return find(keyFrom, keyTo, 0, Long.MAX_VALUE, true);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetch(
      @Nullable Bytes keyFrom, @Nullable Bytes keyTo) {
    return find(keyFrom, keyTo, 0, Long.MAX_VALUE, false);
  }

  @Override
  @Nullable QueryResult<?> answer(Query<?> query) {
    return query instanceof WindowRangeQuery<?, ?> range && range.getKey().isPresent()
        ? QueryResult.forResult(fetch((Bytes) range.getKey().get()))
        : null;
  }
}
