package dev.varve.kafka;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Cursor;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Window;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.jspecify.annotations.Nullable;

/**
 * What window and session stores have in common: entries in the segments of a {@link
 * SegmentLayout}, which are kept for the retention period. That goes by <em>stream time</em>, the
 * latest time of any entry written since the store was opened, and never by the wall clock.
 */
abstract class SegmentedStore extends VarveStateStore {
  /**
   * What a store is made with.
   *
   * @param emitsOnClose whether a processor may ask for the windows that have closed
   * @param builtIn makes the built-in store of the same name and kind
   */
  record Settings(
      String name,
      DslStoreFormat format,
      long retentionMs,
      boolean emitsOnClose,
      Supplier<? extends StateStore> builtIn) {
    /** As in Kafka's own stores. */
    long segmentIntervalMs() {
      return Math.max(retentionMs / 2, 60_000);
    }
  }

  /**
   * What each opening finds out. A committed view shares it, since it may be kept across several.
   */
  private static final class Opening {
    volatile SegmentLayout layout;
    volatile boolean cached;

    /** No entry from before this opening is later. The stream time says nothing of those. */
    volatile long latestTime;

    volatile SegmentFilters filters = new SegmentFilters(Long.MAX_VALUE);

    Opening(SegmentLayout layout) {
      this.layout = layout;
    }
  }

  private final Settings settings;
  private final String kind;
  private final Opening opening;

  // The writer's own.
  private Runnable countDropped = () -> {};
  private long deletedBefore;

  SegmentedStore(Settings settings, String kind, int suffixBytes) {
    super(settings.name, settings.format);
    this.settings = settings;
    this.kind = kind;
    this.opening =
        new Opening(
            new SegmentLayout(0, settings.segmentIntervalMs(), settings.emitsOnClose, suffixBytes));
  }

  SegmentedStore(SegmentedStore store) {
    super(store);
    this.settings = store.settings;
    this.kind = store.kind;
    this.opening = store.opening;
  }

  private SegmentLayout layout() {
    return opening.layout;
  }

  /**
   * Whether its processor scans for a key with each record, which makes {@link SegmentFilters}
   * worth keeping.
   */
  abstract boolean isScannedByKey();

  /** The window of a stored key. */
  abstract Window windowOf(byte[] key);

  /** Gives the writer every entry of the built-in store, under its changelog key. */
  abstract void copy(StateStore builtIn, OpenStateStore.Writer writer);

  /** Kafka 4.4 calls this, through {@link RetentionAwareStores}. */
  public final long retentionPeriod() {
    return settings.retentionMs;
  }

  @Override
  final OpenStateStore open(StateStoreContext context) {
    return OpenStateStore.open(context, name(), kind + "_" + format, true);
  }

  @Override
  final void prepare(OpenStateStore open, StateStore root) {
    opening.cached = Internals.isCached(root, open.context);
    countDropped = Internals.droppedRecordCounter(open.context);
    deletedBefore = 0;
    adoptLayout(open);
    open.takeOver(
        settings.builtIn,
        (builtIn, writer) -> copy(builtIn, (key, value) -> layout().write(key, value, writer)));
    try (Cursor entries = open.db.cursor(layout().everything(false))) {
      long start =
          entries.seekLast() ? SegmentLayout.segmentOf(entries.key()) * layout().intervalMs() : 0;
      opening.latestTime = start + Math.min(layout().intervalMs() - 1, Long.MAX_VALUE - start);
    }
    opening.filters =
        new SegmentFilters(
            isScannedByKey() ? layout().segmentAt(opening.latestTime) + 1 : Long.MAX_VALUE);
  }

  /**
   * If the retention or the emit strategy has changed, the entries are copied. The old ones count
   * until the metadata says otherwise.
   */
  private void adoptLayout(OpenStateStore open) {
    String text = open.metadata.layout();
    SegmentLayout old = text == null ? layout() : SegmentLayout.parse(text, layout().suffixBytes());
    opening.layout = layout().withTag(old.tag());
    if (!layout().equals(old)) {
      opening.layout = layout().withTag(2 - old.tag());
      open.db.deleteRange(layout().everything(true));
      try (Scan scan = open.db.scan(old.everything(false))) {
        open.writeCommitted(
            writer ->
                scan.forEach(
                    entry ->
                        layout()
                            .write(
                                SegmentLayout.changelogKeyOf(entry.key()), entry.value(), writer)));
      }
    }
    if (!layout().format().equals(text)) {
      open.metadata.setLayout(layout().format());
    }
    KeyRange unused = layout().withTag(2 - layout().tag()).everything(true);
    try (Cursor left = open.db.cursor(unused)) {
      if (left.seekFirst()) {
        open.db.deleteRange(unused);
      }
    }
  }

  private long firstLiveSegment(long streamTime) {
    return layout().segmentAt(streamTime - settings.retentionMs);
  }

  /**
   * The earliest time that reads show. Kafka's stores for emit-on-close go back a millisecond
   * further, and its processors rely on that.
   */
  private long firstLiveTime(OpenStateStore open) {
    return open.streamTime(committedOnly)
        - settings.retentionMs
        + (settings.emitsOnClose && kind.equals(VarveWindowStore.KIND) ? 0 : 1);
  }

  /** A null value deletes. */
  final void put(byte[] changelogKey, byte @Nullable [] value) {
    run(
        open -> {
          long time = layout().timeOf(changelogKey);
          open.advanceStreamTime(time, false);
          if (layout().segmentAt(time) >= firstLiveSegment(open.streamTime(false))) {
            write(changelogKey, value, open::put);
            deleteExpired(open);
          } else if (value != null) {
            countDropped.run();
          }
        });
  }

  private void write(byte[] changelogKey, byte @Nullable [] value, OpenStateStore.Writer writer) {
    if (value != null) {
      opening.filters.add(
          layout().segmentAt(layout().timeOf(changelogKey)),
          changelogKey,
          changelogKey.length - layout().suffixBytes());
    }
    layout().write(changelogKey, value, writer);
  }

  @Override
  final void restore(OpenStateStore open, Collection<KeyValue<byte[], byte[]>> records) {
    open.advanceStreamTime(
        records.stream().mapToLong(record -> layout().timeOf(record.key)).max().orElse(-1), true);
    long firstLive = firstLiveSegment(open.streamTime(false));
    open.writeCommitted(
        writer ->
            records.forEach(
                record -> {
                  if (layout().segmentAt(layout().timeOf(record.key)) >= firstLive) {
                    write(record.key, record.value, writer);
                  }
                }));
    deleteBefore(open, firstLive);
  }

  @Override
  public final void commit(Map<TopicPartition, Long> changelogOffsets) {
    super.commit(changelogOffsets);
    if (isOpen()) {
      run(this::deleteExpired);
    }
  }

  /** A transaction that aborts takes its stream time back, so only the committed one may delete. */
  private void deleteExpired(OpenStateStore open) {
    deleteBefore(open, firstLiveSegment(open.streamTime(true)));
  }

  private void deleteBefore(OpenStateStore open, long segment) {
    if (segment > deletedBefore) {
      open.db.write(layout().deletionBefore(segment));
      opening.filters.dropBefore(segment);
      deletedBefore = segment;
    }
  }

  final byte @Nullable [] get(byte[] changelogKey) {
    return call(
        open ->
            layout().timeOf(changelogKey) < firstLiveTime(open)
                ? null
                : open.get(layout().entryKey(changelogKey), committedOnly));
  }

  /**
   * The entries whose time is from {@code from} to {@code to}, segment by segment.
   *
   * @param keyFrom null for no bound, and likewise {@code keyTo}
   * @param wanted a further test of the stored key
   */
  final StoreIterator.Source<byte[]> scan(
      @Nullable Bytes keyFrom,
      @Nullable Bytes keyTo,
      long from,
      long to,
      boolean forward,
      Predicate<byte[]> wanted) {
    return source(
        open ->
            reader(open, Math.max(from, firstLiveTime(open)), to)
                .byKey(keyFrom, keyTo, opening.filters, forward, wanted));
  }

  /**
   * The entries of all keys whose time is from {@code from} to {@code to}. With the index they come
   * in order of time, unless Kafka's cache is to merge them.
   *
   * @param evenExpired whether to include those past the retention whose segment is still there
   */
  final StoreIterator.Source<byte[]> scanByTime(
      long from, long to, boolean forward, boolean evenExpired) {
    return source(
        open -> {
          long earliest =
              evenExpired
                  ? firstLiveSegment(open.streamTime(committedOnly)) * layout().intervalMs()
                  : firstLiveTime(open);
          SegmentReader reader = reader(open, Math.max(from, earliest), to);
          return layout().timeIndexed()
              ? reader.byTime(forward, opening.cached)
              : reader.byKey(null, null, opening.filters, forward, key -> true);
        });
  }

  private SegmentReader reader(OpenStateStore open, long from, long to) {
    // Without a tight bound on the time, the scan of a key would pass over all longer keys that
    // start with it.
    long latest = Math.max(opening.latestTime, open.streamTime(false));
    return new SegmentReader(open, committedOnly, layout(), from, Math.min(to, latest));
  }

  /** The stream time and the cursors must be of one moment. */
  private StoreIterator.Source<byte[]> source(
      Function<OpenStateStore, StoreIterator.Source<byte[]>> opener) {
    return requireNonNull(call(open -> open.atOneMoment(() -> opener.apply(open))));
  }

  final KeyValueIterator<Windowed<Bytes>, byte[]> windowed(StoreIterator.Source<byte[]> source) {
    return new StoreIterator<>(
        this,
        withKeys(
            source,
            key ->
                new Windowed<>(
                    Bytes.wrap(
                        Arrays.copyOfRange(
                            key, SegmentLayout.HEAD_BYTES, key.length - layout().suffixBytes())),
                    windowOf(key))));
  }

  static <K> StoreIterator.Source<K> withKeys(
      StoreIterator.Source<byte[]> source, Function<byte[], K> decode) {
    return new StoreIterator.Source<>() {
      @Override
      public @Nullable KeyValue<K, byte[]> next() {
        KeyValue<byte[], byte[]> entry = source.next();
        return entry == null ? null : KeyValue.pair(decode.apply(entry.key), entry.value);
      }

      @Override
      public void close() {
        source.close();
      }
    };
  }
}
