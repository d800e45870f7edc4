package dev.varve.compaction;

import static java.util.Objects.requireNonNull;

import dev.varve.base.BlobReference;
import dev.varve.base.Deadlines;
import dev.varve.base.InternalCursor;
import dev.varve.base.MergeOperand;
import dev.varve.base.StoredEntry;
import dev.varve.base.Trailer;
import dev.varve.base.ValueSummary;
import dev.varve.base.ValueType;
import dev.varve.base.Visibility;
import dev.varve.read.Lookup;
import dev.varve.util.Bytes;
import dev.varve.version.ReadState;
import dev.varve.version.ReadView;
import dev.varve.version.Version;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Passes on the entries of a forward cursor, with each chain of merge operands in as few entries as
 * can be: one put, or else a {@link ValueSummary} and large pieces. It holds one such piece at a
 * time, however long the value is. A short chain whose value is not known here passes as it is.
 *
 * <p>A chain never crosses a snapshot, since that snapshot must still see its own part. The version
 * under a chain is passed on too, and {@link CompactionIterator} decides whether anyone needs it.
 */
final class OperandMerger extends InternalCursor {
  /** Bounds the heap that the copies of tiny operands take. */
  private static final int MAX_GATHERED = 1024;

  /** The room in front of a joined piece: for an operand's header, or for a deadline and a head. */
  private static final int ROOM = MergeOperand.HEADER_BYTES;

  private final InternalCursor source;
  private final long[] snapshots;
  private final Merge merge;

  /** The size up to which pieces are joined. */
  private final int maxBytes;

  private final Lookup lookup = new Lookup();

  /** Whether the current entry is the source's. If not, the source is already on the next. */
  private boolean onSource;

  private boolean sourceHasEntry;

  // The current chain: its key, its stripe, and the newest range tombstone that its reader sees.
  private byte[] chainKey = Bytes.empty();
  private int stripe;
  private long rangeTombstone;

  /** The operands that have been taken from the source and not yet passed on, newest first. */
  private final Deque<StoredEntry> gathered = new ArrayDeque<>();

  /** The time of the oldest operand that has been passed on and still needs what lies below. */
  private long passedMillis;

  // The value that is being joined, and how many of its bytes lie under the pieces so far.
  private @Nullable ValueSummary joining;
  private long missing;
  private byte[] buffer = Bytes.empty();
  private int pieceFrom;
  private long pieceSequence;

  /** Whether the buffer holds a piece that has to follow its summary. */
  private boolean pieceIsNext;

  OperandMerger(InternalCursor source, Merge merge) {
    this.source = source;
    this.merge = merge;
    this.snapshots = merge.snapshots();
    this.maxBytes = merge.writer().sizes().maxMergedValueBytes();
  }

  @Override
  public boolean seek(byte[] bound) {
    gathered.clear();
    chainKey = Bytes.empty();
    joining = null;
    pieceIsNext = false;
    sourceHasEntry = source.seek(bound);
    return takeFromSource();
  }

  @Override
  public boolean next() {
    if (pieceIsNext) {
      return passPiece();
    } else if (!gathered.isEmpty()) {
      return pass(gathered.remove());
    } else if (joining != null && isOperandOfChain()) {
      joinPieces(Trailer.sequence(source.trailer()));
      return passPiece();
    }
    joining = null;
    if (onSource) {
      sourceHasEntry = source.next();
    }
    return takeFromSource();
  }

  @Override
  protected byte[] loadValue() {
    return source.value();
  }

  private boolean takeFromSource() {
    while (sourceHasEntry && Trailer.type(source.trailer()).isOperand()) {
      if (!isOnChainKey()) {
        chainKey = source.copyKey();
        passedMillis = Deadlines.NEVER;
      }
      stripe = CompactionIterator.stripeOf(Trailer.sequence(source.trailer()), snapshots);
      rangeTombstone =
          merge
              .hiding()
              .covering(source, CompactionIterator.stripeUpperBound(stripe, snapshots))
              .sequence();
      if (!isOperandOfChain()) {
        break;
      } else if (mergeChain()) {
        return true;
      }
    }
    onSource = true;
    passedMillis = Deadlines.NEVER;
    return sourceHasEntry && setEntry(source);
  }

  /** Makes the chain's first output the current entry. False if it needs none. */
  private boolean mergeChain() {
    long sequence = Trailer.sequence(source.trailer());
    long timeMillis = MergeOperand.timeOf(source.value(), source.valueFrom());
    setEntry(source);
    key = chainKey;
    onSource = false;
    ValueSummary summary = gatherAndSummarize(sequence);
    if (summary == null) {
      return pass(gathered.remove());
    } else if (summary.deadline() <= Math.min(merge.nowMillis(), passedMillis)) {
      gathered.clear();
      return pass(new StoredEntry(chainKey, sequence, ValueType.DELETE, Bytes.empty()));
    }
    joining = summary;
    missing = summary.bytesInPieces();
    joinPieces(sequence);
    if (missing == 0) {
      return passPiece();
    } else if (missing == summary.bytesInPieces() && stripe == 0) {
      // Adds to a value that is no counter change nothing, and no open transaction is older.
      joining = null;
      return false;
    }
    pieceIsNext = true;
    return pass(summary.toEntry(chainKey, sequence, timeMillis));
  }

  /** What the chain amounts to, or null if that is not known here and not worth a lookup. */
  private @Nullable ValueSummary gatherAndSummarize(long sequence) {
    long bytes = 0;
    while (isOperandOfChain()
        && Trailer.type(source.trailer()) != ValueType.SUMMARY
        && gathered.size() < MAX_GATHERED
        && (gathered.isEmpty() || bytes + source.valueLength() <= maxBytes)) {
      bytes += source.valueLength();
      gathered.add(StoredEntry.at(source));
      sourceHasEntry = source.next();
    }
    if (isOnChainKey() ? isDeleted() : merge.older().isBaseLevelForKey(this)) {
      return applyGatheredTo(null);
    }
    ValueType under = isOnChainKey() ? Trailer.type(source.trailer()) : ValueType.APPEND;
    if (under != ValueType.ADD && under != ValueType.APPEND) {
      return applyGatheredTo(
          ValueSummary.of(under, source.value(), source.valueFrom(), source.valueLength()));
    }
    boolean isShort =
        gathered.size() < MergeOperand.MAX_IN_A_ROW
            && bytes < MergeOperand.LARGE_BYTES
            && !isOperandOfChain();
    Version tree = merge.tree();
    if (tree == null || isShort) {
      return null;
    }
    StoredEntry found = lookup.summarize(ReadView.at(ReadState.ofTables(tree), sequence), chainKey);
    return found == null
        ? null
        : ValueSummary.of(found.type(), found.value(), 0, found.value().length);
  }

  private @Nullable ValueSummary applyGatheredTo(@Nullable ValueSummary base) {
    ValueSummary result = base;
    for (Iterator<StoredEntry> oldestFirst = gathered.descendingIterator();
        oldestFirst.hasNext(); ) {
      StoredEntry operand = oldestFirst.next();
      byte[] bytes = operand.value();
      result =
          ValueSummary.after(
              result,
              operand.type() == ValueType.ADD,
              MergeOperand.timeOf(bytes, 0),
              MergeOperand.lifetimeOf(bytes, 0),
              bytes,
              MergeOperand.HEADER_BYTES,
              bytes.length - MergeOperand.HEADER_BYTES);
    }
    return result;
  }

  /**
   * Fills the buffer from the back with the next pieces, and with the put under them if it fits.
   */
  private void joinPieces(long sequence) {
    pieceSequence = sequence;
    pieceFrom = buffer.length;
    for (StoredEntry operand = gathered.poll(); operand != null; operand = gathered.poll()) {
      prepend(operand.type(), operand.value(), 0, operand.value().length);
    }
    while (missing > 0
        && isOperandOfChain()
        && (pieceFrom == buffer.length || fits(source.valueLength()))) {
      prepend(
          Trailer.type(source.trailer()), source.value(), source.valueFrom(), source.valueLength());
      sourceHasEntry = source.next();
    }
    if (missing > 0 && isOnChainKey() && !isDeleted() && fits(missing)) {
      ValueType type = Trailer.type(source.trailer());
      if (type == ValueType.BLOB_REFERENCE) {
        byte[] blob = merge.writer().tables().blobs().read(BlobReference.of(source));
        prepend(ValueType.PUT, blob, 0, blob.length);
      } else if (type.isInlinePut()) {
        prepend(type, source.value(), source.valueFrom(), source.valueLength());
      }
    }
    reserve(0);
  }

  private boolean fits(long bytes) {
    return buffer.length - pieceFrom + bytes <= maxBytes;
  }

  /** Puts the bytes that an entry gives to the value in front of the newer ones. */
  private void prepend(ValueType type, byte[] bytes, int from, int length) {
    if (type != ValueType.ADD && type != ValueType.SUMMARY) {
      int header = type == ValueType.APPEND ? MergeOperand.HEADER_BYTES : type.deadlineBytes();
      int taken = (int) Math.min(length - header, missing);
      reserve(taken);
      pieceFrom -= taken;
      missing -= taken;
      System.arraycopy(bytes, from + length - taken, buffer, pieceFrom, taken);
    }
  }

  private void reserve(int bytes) {
    if (pieceFrom < ROOM + bytes) {
      int filled = buffer.length - pieceFrom;
      byte[] larger = new byte[ROOM + Math.max(filled + bytes, Math.min(maxBytes, 2 * filled))];
      System.arraycopy(buffer, pieceFrom, larger, larger.length - filled, filled);
      buffer = larger;
      pieceFrom = larger.length - filled;
    }
  }

  /** The piece that reaches the value's start is a put, which hides whatever lies under it. */
  private boolean passPiece() {
    ValueSummary summary = requireNonNull(joining);
    pieceIsNext = false;
    ValueType type = ValueType.APPEND;
    int from = pieceFrom - MergeOperand.HEADER_BYTES;
    if (missing > 0) {
      // The summary's time is before the deadline, so this piece does not start a new value.
      Bytes.putLong(buffer, from, passedMillis);
      Bytes.putLong(buffer, from + Long.BYTES, 0);
    } else {
      type = summary.deadline() == Deadlines.NEVER ? ValueType.PUT : ValueType.EXPIRING_PUT;
      Bytes.putLong(buffer, pieceFrom - summary.headLength() - Deadlines.BYTES, summary.deadline());
      summary.copyHeadTo(buffer, pieceFrom - summary.headLength());
      from = pieceFrom - summary.headLength() - type.deadlineBytes();
    }
    return pass(Trailer.of(pieceSequence, type), buffer, from, buffer.length - from);
  }

  private boolean pass(StoredEntry entry) {
    return pass(Trailer.of(entry.sequence(), entry.type()), entry.value(), 0, entry.value().length);
  }

  private boolean pass(long newTrailer, byte[] bytes, int from, int length) {
    if (Trailer.type(newTrailer).isOperand()) {
      passedMillis = Math.min(passedMillis, MergeOperand.timeOf(bytes, from));
    } else {
      passedMillis = Deadlines.NEVER;
      joining = null;
      while (isOperandOfChain()) {
        sourceHasEntry = source.next();
      }
    }
    trailer = newTrailer;
    value = bytes;
    valueFrom = from;
    valueLength = length;
    return true;
  }

  private boolean isOnChainKey() {
    return sourceHasEntry && source.compareKey(chainKey, chainKey.length) == 0;
  }

  private boolean isDeleted() {
    return Trailer.type(source.trailer()) == ValueType.DELETE
        || Visibility.isCovered(Trailer.sequence(source.trailer()), rangeTombstone);
  }

  private boolean isOperandOfChain() {
    return isOnChainKey()
        && Trailer.type(source.trailer()).isOperand()
        && !isDeleted()
        && CompactionIterator.stripeOf(Trailer.sequence(source.trailer()), snapshots) == stripe;
  }
}
