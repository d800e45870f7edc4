package dev.varve.read;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Step;
import dev.varve.api.Verdict;
import dev.varve.base.BlobReference;
import dev.varve.base.Deadlines;
import dev.varve.base.GetContext;
import dev.varve.base.MergeOperand;
import dev.varve.base.RangeTombstones;
import dev.varve.base.StoredEntry;
import dev.varve.base.StoredKey;
import dev.varve.base.Trailer;
import dev.varve.base.ValueSummary;
import dev.varve.base.ValueType;
import dev.varve.base.Visibility;
import dev.varve.manifest.StoreDirectory;
import dev.varve.memtable.Memtable;
import dev.varve.sstable.Table;
import dev.varve.sstable.block.BlockReader;
import dev.varve.sstable.filter.StoredKeyHash;
import dev.varve.util.Bytes;
import dev.varve.version.ReadView;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The one path of a point read: {@link #search} has its whole order. It visits the memtables and
 * then one table of each sorted run, from newest to oldest, and stops at the first put or tombstone
 * that the reader may see. A memtable or table that has the key calls back {@link #offer} with each
 * visible version. Merge operands go to a {@link MergeContext}, and the search goes on under them.
 *
 * <p>Range tombstones are not in the filters. They are looked at only once a version has been
 * found, so they cost an absent key nothing.
 *
 * <p>A lookup is reused, by one thread at a time. What it found can be read until {@link #finish}.
 */
@SuppressWarnings("EnumOrdinal") // An array is the cheapest map, and no ordinal is stored.
public final class Lookup extends GetContext {
  /** What the caller will read of the result. */
  public enum Wanted {
    VALUE,
    /** Whether the key is there, and its deadline. No blob is read, and no pieces are joined. */
    PRESENCE
  }

  private static final long NONE = -1;
  private static final int CHARGE_ONE_IN = 61;
  private static final Verdict[] VERDICTS = Verdict.values();

  private final boolean chargesTables;
  private final BlockReader blocks = new BlockReader();
  private final MergeContext merge = new MergeContext();

  // The question. Its key and sequence number are in GetContext.
  private @Nullable ReadView view;
  private LongSupplier clock = () -> 0;
  private boolean wantsValue;

  // The answer.
  private boolean reachedFinalVersion;

  /**
   * The ordinal of the verdict that {@link #offer} last reached. It is {@code TOO_NEW} until then,
   * since a source that has the key but offers nothing has only versions that the reader may not
   * see. Storing the enum itself would cost a GC write barrier.
   */
  private int offeredVerdict;

  private long newestTrailer = NONE;
  private long lastTrailer;
  private long deadline;
  private byte[] value = Bytes.empty();
  private int valueFrom;
  private int valueLength;
  private @Nullable BlobReference blob;

  // The statistics.
  private final long[] tableVerdicts = new long[VERDICTS.length];
  private long lookups;
  private long memtableHits;

  public Lookup() {
    this(false);
  }

  /** With {@code chargesTables}, compaction learns what its visits to tables have cost in vain. */
  Lookup(boolean chargesTables) {
    this.chargesTables = chargesTables;
  }

  /**
   * Whether the key has a value.
   *
   * @param steps takes each stop of the search, unless it is null
   */
  public boolean find(
      ReadView newView,
      int keyspace,
      byte[] userKey,
      Wanted wanted,
      LongSupplier newClock,
      boolean useFilters,
      @Nullable List<Step> steps) {
    finish();
    lookups++;
    offeredVerdict = Verdict.TOO_NEW.ordinal();
    view = newView;
    if (clock != newClock) {
      clock = newClock;
    }
    wantsValue = wanted == Wanted.VALUE;
    setKey(keyspace, userKey, StoredKeyHash.of(keyspace, userKey));
    Verdict verdict = search(newView, useFilters, steps);
    reachedFinalVersion = verdict.endsLookup();
    if (merge.isStarted()) {
      return takeMergedValue();
    } else if (blob != null && wantsValue) {
      setValue(newView.version().readBlob(blob));
    }
    return verdict == Verdict.FOUND;
  }

  /**
   * A {@link #find} by stored key that reads no value. The engine also calls it for what it leaves
   * behind: {@link #valueLength} and {@link #deadline}.
   */
  public boolean contains(ReadView newView, byte[] storedKey, LongSupplier newClock) {
    return find(
        newView,
        StoredKey.keyspace(storedKey),
        StoredKey.userKey(storedKey),
        Wanted.PRESENCE,
        newClock,
        true,
        null);
  }

  /** Looks a key up for its {@link #summary}. */
  public @Nullable StoredEntry summarize(ReadView newView, byte[] storedKey) {
    // At the time -1 nothing has expired. The summary keeps the deadline, and readers judge it.
    contains(newView, storedKey, () -> -1);
    return summary();
  }

  /** Asks the memtables and then the sorted runs, newest first, until one settles the key. */
  private Verdict search(ReadView from, boolean useFilters, @Nullable List<Step> steps) {
    Verdict verdict = Verdict.NOT_FOUND;

    List<Memtable> memtables = from.memtables();
    for (int i = 0; i < memtables.size() && !verdict.endsLookup(); i++) {
      Memtable memtable = memtables.get(i);
      sequence = from.sequenceIn(memtable);
      if (useFilters && !memtable.mightContain(hash())) {
        verdict = Verdict.FILTERED;
      } else {
        verdict = verdictOf(memtable.get(this), useFilters);
      }
      recordMemtable(memtable, verdict, steps);
    }

    Version version = from.version();
    for (int run = 0; run < version.runCount() && !verdict.endsLookup(); run++) {
      TableFile file = version.run(run).tableFor(key(), keyLength());
      Table table = file == null ? null : file.reader();
      if (table == null) {
        verdict = Verdict.OUT_OF_RANGE;
      } else if (useFilters && !table.mightContain(hash(), blocks)) {
        verdict = Verdict.FILTERED;
      } else {
        verdict = verdictOf(table.get(this, blocks), useFilters && table.hasFilter());
      }
      recordRun(version, run, verdict, steps);
    }
    return verdict;
  }

  /**
   * The verdict on one memtable or table. If that had the key, this takes the verdict that {@link
   * #offer} left, and resets it for the next source.
   */
  private Verdict verdictOf(boolean hasKey, boolean filterSaidMaybe) {
    if (!hasKey) {
      return filterSaidMaybe ? Verdict.FALSE_POSITIVE : Verdict.NOT_FOUND;
    }
    Verdict verdict = VERDICTS[offeredVerdict];
    offeredVerdict = Verdict.TOO_NEW.ordinal();
    return verdict;
  }

  /**
   * Called by a memtable or table with a version of the key. Decides whether the version is live,
   * deleted or expired. Only a merge operand lets the search go on.
   */
  @Override
  public boolean offer(long trailer, byte[] bytes, int from, int length) {
    ReadView seen = requireNonNull(view);
    ValueType type = Trailer.type(trailer);
    lastTrailer = trailer;
    if (newestTrailer == NONE) {
      newestTrailer = trailer;
      if (type.isOperand()) {
        merge.start(
            seen,
            clock,
            wantsValue,
            seen.newestRangeTombstone(key(), keyLength(), 0),
            MergeOperand.timeOf(bytes, from));
      }
    }
    Verdict verdict;
    if (merge.isStarted()) {
      verdict = merge.offer(trailer, bytes, from, length);
    } else {
      deadline = Deadlines.of(type, bytes, from);
      long rangeTombstone =
          seen.newestRangeTombstone(key(), keyLength(), Trailer.sequence(trailer));
      verdict =
          switch (Visibility.resolve(trailer, deadline, rangeTombstone, clock)) {
            case LIVE -> Verdict.FOUND;
            case DELETED -> Verdict.DELETED;
            case RANGE_DELETED -> Verdict.RANGE_DELETED;
            case EXPIRED -> Verdict.EXPIRED;
          };
      value = bytes;
      valueFrom = from + type.deadlineBytes();
      valueLength = length - type.deadlineBytes();
    }
    if (type == ValueType.BLOB_REFERENCE && verdict == Verdict.FOUND) {
      blob = BlobReference.decode(bytes, from);
    }
    offeredVerdict = verdict.ordinal();
    return verdict.endsLookup();
  }

  private boolean takeMergedValue() {
    ValueSummary merged = merge.result();
    deadline = merged == null ? Deadlines.NEVER : merged.deadline();
    setValue(merge.value());
    return merged != null && !Visibility.hasExpired(deadline, clock);
  }

  private void setValue(byte[] whole) {
    value = whole;
    valueFrom = 0;
    valueLength = whole.length;
  }

  @Override
  public boolean fillsCache() {
    return wantsValue;
  }

  /**
   * The value, for the caller to keep. One that lies in a block or a memtable is copied. A blob or
   * a merged value already has an array of its own.
   */
  public byte[] takeValue() {
    return blob != null || merge.isStarted()
        ? value
        : Arrays.copyOfRange(value, valueFrom, valueFrom + valueLength);
  }

  /** Copies as much of the value as fits, and returns its whole length. */
  public int copyValueTo(byte[] buffer) {
    System.arraycopy(value, valueFrom, buffer, 0, Math.min(valueLength, buffer.length));
    return valueLength;
  }

  public long deadline() {
    return deadline;
  }

  /** The trailer of the first version that it met, or a negative number. */
  public long newestTrailer() {
    return newestTrailer;
  }

  /** The sequence number of the version that ended the search, or 0 if none did. */
  public long finalSequence() {
    return reachedFinalVersion ? Trailer.sequence(lastTrailer) : 0;
  }

  /** How many merge operands the search met above the newest put or summary. */
  public int operands() {
    return merge.count();
  }

  /**
   * An entry that sums up the key's merge operands, to be stored above them. Null if the search met
   * no live operand.
   */
  public @Nullable StoredEntry summary() {
    ValueSummary merged = merge.isStarted() ? merge.result() : null;
    return merged == null
        ? null
        : merged.toEntry(
            Arrays.copyOf(key(), keyLength()),
            Trailer.sequence(newestTrailer),
            merge.newestMillis());
  }

  /** The length of the value that was found, also if that was not wanted. */
  public long valueLength() {
    return merge.isStarted()
        ? requireNonNull(merge.result()).length()
        : blob != null ? blob.valueLength() : valueLength;
  }

  /** Lets go of the view and of what was found. */
  public void finish() {
    view = null;
    if (newestTrailer != NONE) {
      newestTrailer = NONE;
      value = Bytes.empty();
      blob = null;
      if (merge.isStarted()) {
        merge.clear();
      }
    }
    blocks.trim();
  }

  private void recordMemtable(Memtable memtable, Verdict verdict, @Nullable List<Step> steps) {
    memtableHits += verdict.endsLookup() ? 1 : 0;
    if (steps != null) {
      ReadView seen = requireNonNull(view);
      steps.add(
          new Step.InMemtable(
              memtable.equals(seen.state().frozen()),
              verdict,
              coversKey(seen.rangeTombstonesOf(memtable))));
      blocks.mark();
    }
  }

  private void recordRun(Version version, int run, Verdict verdict, @Nullable List<Step> steps) {
    tableVerdicts[verdict.ordinal()]++;
    // A table's count is shared by all threads, so only some lookups add to it, and for the others
    // too. A miss in the oldest run is not wasted, since no merge would spare it.
    if (chargesTables
        && run + 1 < version.runCount()
        && lookups % CHARGE_ONE_IN == 0
        && verdict != Verdict.OUT_OF_RANGE
        && !verdict.endsLookup()) {
      long touched =
          verdict == Verdict.FILTERED ? TableFile.BYTES_PER_PROBE : TableFile.BYTES_PER_BLOCK;
      version.run(run).nearestTable(key(), keyLength()).chargeRead(CHARGE_ONE_IN * touched);
    }
    if (steps != null) {
      boolean covered = coversKey(version.run(run).rangeTombstones());
      steps.add(
          new Step.InTable(
              version.run(run).nearestTable(key(), keyLength()).describe(version.levelOf(run), run),
              // A table of nothing but range tombstones is passed over, though its range has the
              // key.
              verdict == Verdict.OUT_OF_RANGE && version.run(run).search(key(), keyLength()) >= 0
                  ? Verdict.NOT_FOUND
                  : verdict,
              blocks.blocksSinceMark(),
              blocks.hitRowCacheSinceMark(),
              blob == null ? null : StoreDirectory.blobName(blob.file()),
              false,
              covered));
      blocks.mark();
    }
  }

  private boolean coversKey(RangeTombstones tombstones) {
    return !tombstones.covering(key(), keyLength(), requireNonNull(view).sequence()).isGap();
  }

  public long lookups() {
    return lookups;
  }

  public long memtableHits() {
    return memtableHits;
  }

  public long blocksRead() {
    return blocks.blocksRead();
  }

  public long rowCacheHits() {
    return blocks.rowCacheHits();
  }

  /** The visits to tables that ended in any of these verdicts. */
  public long tableVisits(Verdict... verdicts) {
    return Arrays.stream(verdicts).mapToLong(each -> tableVerdicts[each.ordinal()]).sum();
  }
}
