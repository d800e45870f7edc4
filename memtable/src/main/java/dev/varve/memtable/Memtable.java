package dev.varve.memtable;

import static java.util.Objects.requireNonNull;

import dev.varve.base.Deadlines;
import dev.varve.base.Direction;
import dev.varve.base.GetContext;
import dev.varve.base.InternalCursor;
import dev.varve.base.KeySpan;
import dev.varve.base.MergeOperand;
import dev.varve.base.PrefixExtractor;
import dev.varve.base.PrefixRule;
import dev.varve.base.RangeTombstone;
import dev.varve.base.RangeTombstones;
import dev.varve.base.Trailer;
import dev.varve.base.ValueSummary;
import dev.varve.base.ValueType;
import dev.varve.filter.kernel.BloomLines;
import dev.varve.filter.kernel.KeyHash;
import dev.varve.util.Bytes;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Every version of the keys that were written since the last flush, and the range tombstones of
 * that time.
 *
 * <p>One thread at a time adds, in order of sequence number, and then calls {@link #publish}. Any
 * number read meanwhile. A reader is sure to find what was added before it learnt its sequence
 * number.
 *
 * <p>LevelDB's skip list keeps the keys in order all the time, which is most of what a put costs.
 * Puts and gets need no order, so here they use a {@link HashIndex} over an {@link Arena} of
 * entries, behind a Bloom filter. The order is made when it is wanted:
 *
 * <ul>
 *   <li>A flush sorts all the keys at once, with a {@link KeySorter}.
 *   <li>The first scan puts them in a {@link KeyTree}. From then on the writer keeps that nearly
 *       complete, so a later scan has only the last few keys to add.
 * </ul>
 */
public final class Memtable {
  /** About 10 bits a key with 100-byte values, and 4 with none. A larger filter slows every put. */
  private static final int BYTES_PER_FILTER_LINE = 8192;

  private static final int FILTER_PROBES = 3;
  private static final int MAX_STAGED = 16;

  private final Arena arena;
  private final HashIndex index;
  private final AtomicReference<@Nullable KeyTree> tree = new AtomicReference<>();
  private final AtomicReference<@Nullable KeyTree> quietTree = new AtomicReference<>();
  private volatile boolean scanned;
  private final long[] filter;
  private final int filterLines;
  private final PrefixExtractor prefixes;

  private final AtomicInteger entries = new AtomicInteger();

  // The entries that are in the arena and not yet in the filter and the index.
  private final long[] staged = new long[MAX_STAGED];
  private final long[] filterHashes = new long[MAX_STAGED];
  private final long[] indexHashes = new long[MAX_STAGED];
  private int stagedCount;

  // Takes the results of prefetching loads, which the JIT would remove if they were unused.
  @SuppressWarnings("UnusedVariable")
  private long touched;

  private long lastSequence;
  private long longestValue;
  private long expiringBytes;
  private long firstDeadline = Deadlines.NEVER;
  private volatile long oldestOperandMillis = Deadlines.NEVER;
  private long lastOperand = Arena.NONE;

  private RangeTombstoneTree unpublishedTombstones = RangeTombstoneTree.EMPTY;
  private volatile RangeTombstoneTree rangeTombstones = RangeTombstoneTree.EMPTY;
  private final NavigableMap<Long, RangeTombstoneTree> tombstonesOfSnapshots =
      new ConcurrentSkipListMap<>();

  /** {@code capacityBytes} sizes the parts and is not a limit: the caller decides when to stop. */
  public Memtable(long capacityBytes) {
    this(capacityBytes, PrefixExtractor.Rules.NONE);
  }

  /** The same, with the keys' prefixes in the filter too. */
  public Memtable(long capacityBytes, PrefixExtractor.Rules rules) {
    prefixes = new PrefixExtractor(rules);
    arena = new Arena(capacityBytes);
    index = new HashIndex(arena);
    filterLines = (int) Math.max(1, capacityBytes / BYTES_PER_FILTER_LINE);
    filter = new long[filterLines * BloomLines.LINE_WORDS];
  }

  /** Copies in an entry whose stored key and value lie in {@code bytes}. */
  public void add(
      long trailer,
      long hash,
      byte[] bytes,
      int keyFrom,
      int keyLength,
      int valueFrom,
      int valueLength) {
    stage(trailer, hash, bytes, keyFrom, keyLength, valueFrom, valueLength);
    addStaged();
  }

  /**
   * The first half of {@link #add}: copies the entry into the arena. Readers cannot find it until
   * {@link #addStaged} has run. Indexing several entries together lets their cache misses overlap.
   */
  public void stage(
      long trailer,
      long hash,
      byte[] bytes,
      int keyFrom,
      int keyLength,
      int valueFrom,
      int valueLength) {
    if (stagedCount == staged.length) {
      addStaged();
    }
    long entry = arena.add(trailer, bytes, keyFrom, keyLength, valueFrom, valueLength);
    int prefixLength = prefixes.extract(bytes, keyFrom, keyLength);
    if (prefixLength >= 0) {
      BloomLines.add(
          filter, filterLines, FILTER_PROBES, KeyHash.ofPrefix(bytes, keyFrom, prefixLength));
    }
    staged[stagedCount] = entry;
    filterHashes[stagedCount] = hash;
    indexHashes[stagedCount++] = HashIndex.hash(bytes, keyFrom, keyLength);
    longestValue = Math.max(longestValue, valueLength);
    if (Trailer.type(trailer) == ValueType.EXPIRING_PUT) {
      expiringBytes += keyLength + valueLength;
      firstDeadline = Math.min(firstDeadline, Bytes.getLong(bytes, valueFrom));
    } else if (Trailer.type(trailer).isOperand()) {
      lastOperand = entry;
      if (Trailer.type(trailer) == ValueType.SUMMARY) {
        longestValue =
            Math.max(
                longestValue,
                ValueSummary.of(ValueType.SUMMARY, bytes, valueFrom, valueLength).length());
      }
      if (MergeOperand.timeOf(bytes, valueFrom) < oldestOperandMillis) {
        oldestOperandMillis = MergeOperand.timeOf(bytes, valueFrom);
      }
    }
  }

  /** Enters the staged entries in the Bloom filter and the index, where readers can find them. */
  public void addStaged() {
    int count = stagedCount;
    stagedCount = 0;
    touched = index.touch(indexHashes, count);
    for (int i = 0; i < count; i++) {
      BloomLines.add(filter, filterLines, FILTER_PROBES, filterHashes[i]);
    }
    for (int i = 0; i < count; i++) {
      index.put(staged[i], indexHashes[i]);
    }
    entries.setRelease(entries.getPlain() + count);
    KeyTree ordered = tree.get();
    if (ordered != null) {
      ordered.keepUp();
    }
  }

  /** How many adds and appends in a row end with the operand that was added last, for its key. */
  public int operandsInARow() {
    return arena.operandsInARow(lastOperand);
  }

  /**
   * An upper bound of the bytes that any one value has in this memtable. A summary knows the length
   * of its value, and only a few small pieces can lie above it.
   */
  public long longestValue() {
    return longestValue + (long) MergeOperand.MAX_IN_A_ROW * MergeOperand.LARGE_BYTES;
  }

  /** When the oldest merge operand was written; never, if there is none. */
  public long oldestOperandMillis() {
    return oldestOperandMillis;
  }

  /** Adds a range tombstone, which readers do not see until {@link #publish}. */
  public void add(RangeTombstone tombstone) {
    unpublishedTombstones = unpublishedTombstones.with(tombstone);
  }

  /**
   * Declares the writes up to this sequence number complete. A flush leaves out any later ones,
   * which a write that failed half-way may have added.
   */
  public void publish(long sequence) {
    if (!unpublishedTombstones.equals(rangeTombstones)) {
      unpublishedTombstones = unpublishedTombstones.publishedAt(sequence);
      rangeTombstones = unpublishedTombstones;
    }
    lastSequence = sequence;
  }

  /** The range tombstones as they are now. */
  public RangeTombstoneTree rangeTombstones() {
    return rangeTombstones;
  }

  /** The same with those that are not yet published, for the thread that adds. */
  public RangeTombstoneTree unpublishedRangeTombstones() {
    return unpublishedTombstones;
  }

  /** The range tombstones for an open snapshot, or for a reader that is newer than all of them. */
  public RangeTombstoneTree rangeTombstonesAt(long sequence) {
    RangeTombstoneTree newest = rangeTombstones;
    if (newest.sequence() <= sequence) {
      return newest;
    }
    Map.Entry<Long, RangeTombstoneTree> kept = tombstonesOfSnapshots.floorEntry(sequence);
    return kept == null ? RangeTombstoneTree.EMPTY : kept.getValue();
  }

  /** The range tombstones that the newest reader and each open snapshot see, for a flush. */
  public RangeTombstones allRangeTombstones() {
    RangeTombstones byReader =
        (key, length, sequence) -> rangeTombstonesAt(sequence).covering(key, length, sequence);
    return rangeTombstones.isEmpty()
        ? RangeTombstones.NONE
        : RangeTombstones.merge(List.of(byReader));
  }

  /** Keeps the tree that a new snapshot sees, since later tombstones will replace parts of it. */
  public void keepForSnapshot(long sequence, RangeTombstoneTree tombstones) {
    if (!tombstones.isEmpty()) {
      tombstonesOfSnapshots.put(sequence, tombstones);
    }
  }

  public void releaseSnapshot(long sequence) {
    tombstonesOfSnapshots.remove(sequence);
  }

  /** The rule by which its filter has the keyspace's prefixes, if it has them. */
  public @Nullable PrefixRule prefixRule(int keyspace) {
    return prefixes.usedFor(keyspace);
  }

  /** False if no key with this hash, or with a prefix of this hash, is here. */
  public boolean mightContain(long hash) {
    return entries() > 0 && BloomLines.mightContain(filter, filterLines, FILTER_PROBES, hash);
  }

  /** Offers the versions of the key that the reader may see. False if it has no version at all. */
  public boolean get(GetContext get) {
    long newest = index.get(get.key(), get.keyLength());
    long entry = arena.visibleVersion(newest, get.sequence());
    while (entry != Arena.NONE
        && !get.offer(
            arena.trailer(entry),
            arena.chunk(entry),
            arena.valueFrom(entry),
            arena.valueLength(entry))) {
      entry = arena.older(entry);
    }
    return newest != Arena.NONE;
  }

  /** The sequence number of the key's newest version, published or not; 0 if it has none. */
  public long newestSequence(byte[] key) {
    long entry = index.get(key, key.length);
    return entry == Arena.NONE ? 0 : Trailer.sequence(arena.trailer(entry));
  }

  /** Walks the one version of each key that a reader at {@code sequence} sees. */
  public InternalCursor cursor(Direction direction, long sequence) {
    KeyTree ordered = treeIn(tree);
    ordered.catchUp();
    if (!scanned) {
      scanned = true;
    }
    return new MemtableCursor(arena, new KeyTreeCursor(ordered, direction), sequence, false);
  }

  /**
   * The same for a tool that inspects the store. It has a tree of its own, which {@link #bytes}
   * leaves out, so a memtable that is looked at fills up at the same write as one that is not.
   */
  public InternalCursor quietCursor(Direction direction, long sequence) {
    KeyTree ordered = treeIn(quietTree);
    ordered.catchUp();
    return new MemtableCursor(arena, new KeyTreeCursor(ordered, direction), sequence, false);
  }

  private KeyTree treeIn(AtomicReference<@Nullable KeyTree> place) {
    if (place.get() == null) {
      place.compareAndSet(null, new KeyTree(index));
    }
    return requireNonNull(place.get());
  }

  /**
   * Keeps its keys in order from the start if the memtable before it was scanned. Otherwise a
   * program that scans now and then would wait for a sort once in every memtable.
   */
  public void takeOverFrom(Memtable previous) {
    if (previous.scanned) {
      treeIn(tree);
    }
  }

  /** Sorts the keys, and walks every published version forward. */
  public InternalCursor allVersions() {
    long sequence = lastSequence;
    return new MemtableCursor(arena, new SortedKeysCursor(index), sequence, true);
  }

  /** From the first key to the last, range tombstones aside. There must be an entry. */
  public KeySpan span() {
    return KeySpan.including(arena.copyKey(index.smallest()), arena.copyKey(index.largest()));
  }

  /**
   * False if no entry lies in the span. This spares a scan the sorting of keys it will not read.
   */
  public boolean overlaps(KeySpan span) {
    return entries() > 0
        && arena.compareKey(index.smallest(), span.end(), 0, span.end().length) < 0
        && arena.compareKey(index.largest(), span.start(), 0, span.start().length) >= 0;
  }

  public boolean isEmpty() {
    return entries() == 0 && rangeTombstones.isEmpty();
  }

  /** The versions that were added. Reading this first makes the other counts at least as new. */
  public int entries() {
    return entries.get();
  }

  /** The sequence number that was last published; 0 if none was. */
  public long lastSequence() {
    return lastSequence;
  }

  /** The heap that this takes, indexes and filter included. */
  public long bytes() {
    KeyTree ordered = tree.get();
    return arena.bytes()
        + unpublishedTombstones.bytes()
        + index.bytes()
        + (ordered == null ? 0 : ordered.bytes())
        + (long) filter.length * Long.BYTES;
  }

  /** The size of the entries alone. */
  public long entryBytes() {
    return arena.bytes();
  }

  /**
   * An upper bound of the bytes that a flush would leave out: the versions that were overwritten,
   * all that expire once any has, and everything if a range has been deleted.
   */
  public long deadBytes(long nowMillis) {
    return rangeTombstones.isEmpty()
        ? arena.overwrittenBytes() + (firstDeadline <= nowMillis ? expiringBytes : 0)
        : arena.bytes();
  }
}
