package dev.varve.compaction;

import dev.varve.base.BlobReference;
import dev.varve.base.Bytes;
import dev.varve.base.Deadlines;
import dev.varve.base.InternalCursor;
import dev.varve.base.KeyCopy;
import dev.varve.base.MergeContext;
import dev.varve.base.RangeTombstones;
import dev.varve.base.StoredEntry;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.base.Visibility;
import dev.varve.version.Lookup;
import dev.varve.version.ReadState;
import dev.varve.version.ReadView;
import dev.varve.version.Version;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Passes on the entries of a forward cursor, with each chain of merge operands replaced by the put
 * that it amounts to. That can be done when the version under the chain is among the entries, or
 * when nothing lies under it. Other chains pass as they are.
 *
 * <p>A chain never crosses a snapshot, since that snapshot must still see its own part. The version
 * under a chain is passed on too, and {@link CompactionIterator} decides whether anyone needs it.
 */
final class OperandMerger extends InternalCursor {
  private final InternalCursor source;
  private final long[] snapshots;
  private final RangeTombstones tombstones;
  private final Predicate<InternalCursor> isBaseLevel;
  private final @Nullable Version tree;
  private final long nowMillis;
  private final long maxBytes;
  private final Function<BlobReference, byte[]> blobs;
  private final MergeContext chain = new MergeContext();
  private final Lookup lookup = new Lookup();

  /** Whether the current entry is the source's. If not, the source is already on the next. */
  private boolean onSource;

  private boolean sourceHasEntry;

  /** The next operand of the chain that has to be passed on. */
  private int nextOperand;

  // Of the operands that were passed on just before, if they are of the same key: the time of the
  // oldest, and their stripe with what a lookup said of it.
  private final KeyCopy passedKey = new KeyCopy();
  private long passedMillis;
  private int passedStripe;
  private Lookup.@Nullable Summary passedSummary;

  /**
   * Merges the operands of {@code source}.
   *
   * @param tree where to look up what lies under a chain; null not to look
   * @param maxBytes the longest value that appends are merged into. The rest of a longer one stays
   *     in pieces, so a merge never holds all of it
   */
  OperandMerger(
      InternalCursor source,
      long[] snapshots,
      RangeTombstones tombstones,
      Predicate<InternalCursor> isBaseLevel,
      Function<BlobReference, byte[]> blobs,
      @Nullable Version tree,
      long nowMillis,
      long maxBytes) {
    this.source = source;
    this.snapshots = snapshots;
    this.tombstones = tombstones;
    this.isBaseLevel = isBaseLevel;
    this.tree = tree;
    this.blobs = blobs;
    this.nowMillis = nowMillis;
    this.maxBytes = maxBytes;
  }

  @Override
  public boolean seek(byte[] bound) {
    chain.clear();
    passedKey.clear();
    return source.seek(bound) && takeFromSource();
  }

  @Override
  public boolean next() {
    if (nextOperand < chain.count()) {
      return passOperand();
    }
    chain.clear();
    return (onSource ? source.next() : sourceHasEntry) && takeFromSource();
  }

  @Override
  protected byte[] loadValue() {
    return source.value();
  }

  private boolean takeFromSource() {
    setEntry(source);
    onSource = true;
    if (!Trailer.type(trailer).isOperand()) {
      passedKey.clear();
      return true;
    }
    int stripe = CompactionIterator.stripeOf(Trailer.sequence(trailer), snapshots);
    long rangeTombstone =
        tombstones
            .covering(source, CompactionIterator.stripeUpperBound(stripe, snapshots))
            .sequence();
    if (!isUncoveredOperand(rangeTombstone)) {
      return true;
    }
    if (!passedKey.matches(source)) {
      passedMillis = Deadlines.NEVER;
      passedSummary = null;
    } else if (stripe != passedStripe) {
      passedSummary = null;
    }
    gatherChain(stripe, rangeTombstone);

    StoredEntry merged = merge(rangeTombstone);
    if (merged == null) {
      passedKey.set(this);
      passedStripe = stripe;
      nextOperand = 0;
      return passOperand();
    }
    passedKey.clear();
    chain.clear();
    return setVersion(
        Trailer.of(merged.sequence(), merged.type()), merged.value(), 0, merged.value().length);
  }

  private void gatherChain(int stripe, long rangeTombstone) {
    key = source.copyKey();
    onSource = false;
    do {
      chain.add(source.trailer(), source.value(), source.valueFrom(), source.valueLength());
      sourceHasEntry = source.next();
    } while (isOnSameKey()
        && isUncoveredOperand(rangeTombstone)
        && CompactionIterator.stripeOf(Trailer.sequence(source.trailer()), snapshots) == stripe
        && chain.bytes() + source.valueLength() <= maxBytes);
  }

  /** The version that the chain amounts to, or null if that is not known here. */
  private @Nullable StoredEntry merge(long rangeTombstone) {
    if (!isOnSameKey() && !isBaseLevel.test(this)) {
      // Without the lookup, the adds of a counter would pile up until they reached the last level.
      return !chain.hasAppend() && chain.count() >= MergeContext.MAX_ADDS_IN_A_ROW
          ? mergeByLookup()
          : null;
    } else if (!isOnSameKey()
        || Trailer.type(source.trailer()) == ValueType.DELETE
        || Visibility.isCovered(Trailer.sequence(source.trailer()), rangeTombstone)) {
      chain.merge(null, 0, 0, Deadlines.NEVER, 0);
    } else if (Trailer.type(source.trailer()).isOperand()
        || (chain.hasAppend() && (long) chain.bytes() + source.lengthWithBlob() > maxBytes)) {
      return mergeByLookup();
    } else if (Trailer.type(source.trailer()) == ValueType.BLOB_REFERENCE) {
      byte[] base = blobs.apply(BlobReference.of(source));
      chain.merge(base, 0, base.length, Deadlines.of(source), 0);
    } else {
      int skip = Trailer.type(source.trailer()).deadlineBytes();
      chain.merge(
          source.value(),
          source.valueFrom() + skip,
          source.valueLength() - skip,
          Deadlines.of(source),
          0);
    }
    return chain.toPut(key);
  }

  /**
   * What lies under the chain is out of reach, or too long to merge with. But it is not needed if
   * the value is short, has expired, or was started afresh by one of these operands.
   */
  private @Nullable StoredEntry mergeByLookup() {
    if (tree == null) {
      return null;
    }
    long sequence = Trailer.sequence(chain.trailer(0));
    Lookup.Summary summary = passedSummary;
    if (summary == null) {
      summary = lookup.summarize(ReadView.at(ReadState.ofTables(tree), sequence), key);
      if (summary == null) {
        return null;
      } else if (summary.shortValue() != null) {
        return summary.shortValue();
      } else if (summary.deadline() <= Math.min(nowMillis, passedMillis)) {
        return new StoredEntry(key, sequence, ValueType.DELETE, Bytes.empty());
      }
      passedSummary = summary;
    }
    boolean startsHere =
        summary.createdAt() >= Trailer.sequence(chain.trailer(chain.count() - 1))
            && chain.merge(null, 0, 0, Deadlines.NEVER, summary.createdAt());
    return startsHere ? chain.toPut(key) : null;
  }

  private boolean isOnSameKey() {
    return sourceHasEntry && source.compareKey(key, keyLength) == 0;
  }

  private boolean isUncoveredOperand(long rangeTombstone) {
    return Trailer.type(source.trailer()).isOperand()
        && !Visibility.isCovered(Trailer.sequence(source.trailer()), rangeTombstone);
  }

  private boolean passOperand() {
    int index = nextOperand++;
    passedMillis =
        Math.min(passedMillis, MergeContext.timeOf(chain.operands(), chain.operandFrom(index)));
    return setVersion(
        chain.trailer(index),
        chain.operands(),
        chain.operandFrom(index),
        chain.operandLength(index));
  }

  private boolean setVersion(long newTrailer, byte[] bytes, int from, int length) {
    trailer = newTrailer;
    value = bytes;
    valueFrom = from;
    valueLength = length;
    return true;
  }
}
