package dev.varve.base;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One point lookup on its way through memtables and tables: the question, the merge operands met so
 * far, and the value once it is found. Reused, so that a lookup allocates nothing. For one thread
 * at a time.
 *
 * <p>Each source {@linkplain #offer offers} the versions that the reader may see, newest first. It
 * answers with the {@link Trailer} of the one that ends the search, or else with one of the two
 * negative constants.
 */
public final class GetContext {
  /** The source has no version of the key. */
  public static final long ABSENT = -1;

  /** The source has only merge operands, or versions that are newer than the reader. */
  public static final long KEEP_SEARCHING = -2;

  /** The longest value that an {@linkplain #startInternal internal} lookup merges whole. */
  public static final int SHORT_VALUE_BYTES = 16;

  /**
   * To an internal lookup, every value in a blob file starts like this. Only its length matters.
   */
  private static final byte[] LONG_VALUE = new byte[SHORT_VALUE_BYTES + 1];

  private final byte[] usualKey = new byte[256];
  private final MergeContext operands = new MergeContext();

  /** Somewhere to store what was loaded only to bring it into the processor's cache. */
  public long touched;

  private byte[] key = usualKey;
  private int keyLength;
  private long hash;
  private long sequence;
  private int maxPieceBytes;

  private long newestTrailer = ABSENT;
  private long deadline;
  private byte[] value = Bytes.empty();
  private int valueFrom;
  private int valueLength;
  private @Nullable BlobReference blob;

  public void start(int keyspace, byte[] userKey, long keyHash, long readSequence) {
    int room = userKey.length + StoredKey.MAX_PREFIX_BYTES;
    if (room > key.length) {
      key = new byte[room];
    }
    keyLength = StoredKey.write(keyspace, userKey, key, 0);
    reset(keyHash, readSequence, Integer.MAX_VALUE);
  }

  /**
   * Starts a lookup of a stored key for the store's own purposes. It merges only the start of each
   * piece of a value, so it takes little memory. The deadline comes out right, and so does a short
   * value.
   */
  public void startInternal(byte[] storedKey, long keyHash, long readSequence) {
    key = storedKey;
    keyLength = storedKey.length;
    reset(keyHash, readSequence, SHORT_VALUE_BYTES + 1);
  }

  private void reset(long keyHash, long readSequence, int pieceBytes) {
    hash = keyHash;
    sequence = readSequence;
    maxPieceBytes = pieceBytes;
  }

  public boolean isInternal() {
    return maxPieceBytes != Integer.MAX_VALUE;
  }

  /** The stored key, valid up to {@link #keyLength()}. */
  public byte[] key() {
    return key;
  }

  public int keyLength() {
    return keyLength;
  }

  public long hash() {
    return hash;
  }

  /** The reader's sequence number. */
  public long sequence() {
    return sequence;
  }

  public void setSequence(long readSequence) {
    sequence = readSequence;
  }

  /**
   * Takes a version, and returns whether it ends the search. A value is not copied, so the source
   * must leave its array alone until {@link #finish}.
   */
  public boolean offer(long trailer, byte[] bytes, int from, int length) {
    ValueType type = Trailer.type(trailer);
    newestTrailer = newestTrailer == ABSENT ? trailer : newestTrailer;
    if (type.isOperand()) {
      int payload = Math.min(length - MergeContext.HEADER_BYTES, maxPieceBytes);
      operands.add(trailer, bytes, from, MergeContext.HEADER_BYTES + payload);
      return false;
    }
    int skip = type.deadlineBytes();
    deadline = skip > 0 ? Bytes.getLong(bytes, from) : Deadlines.NEVER;
    value = bytes;
    valueFrom = from + skip;
    valueLength = length - skip;
    if (type == ValueType.BLOB_REFERENCE) {
      blob = BlobReference.decode(bytes, from);
      value = LONG_VALUE;
      valueFrom = 0;
      valueLength = blob.valueLength();
    }
    return true;
  }

  /** Where the value lies, if the version that was found only refers to it. */
  public @Nullable BlobReference blob() {
    return blob;
  }

  /** Takes the value that has been read from the {@link #blob}. */
  public void setBlobValue(byte[] bytes) {
    value = bytes;
  }

  public MergeContext operands() {
    return operands;
  }

  /**
   * Applies the operands to the value that was found, or to nothing, and makes the result the
   * value. Returns whether there is one.
   */
  public boolean merge(boolean ontoValue, long rangeTombstone) {
    boolean present =
        operands.merge(
            ontoValue ? value : null,
            valueFrom,
            Math.min(valueLength, maxPieceBytes),
            deadline,
            rangeTombstone);
    blob = null;
    deadline = operands.deadline();
    value = operands.result();
    valueFrom = Deadlines.BYTES;
    valueLength = operands.valueLength();
    return present;
  }

  /** The first version that was offered, or {@link #ABSENT}. */
  public long newestTrailer() {
    return newestTrailer;
  }

  public long deadline() {
    return deadline;
  }

  public int valueLength() {
    return valueLength;
  }

  /**
   * The value, for the caller to keep. Once for each lookup, as a blob's is handed over as it is.
   */
  public byte[] takeValue() {
    return blob != null ? value : Arrays.copyOfRange(value, valueFrom, valueFrom + valueLength);
  }

  /** Copies as much of the value as fits. */
  public void copyValueTo(byte[] buffer) {
    System.arraycopy(value, valueFrom, buffer, 0, Math.min(valueLength, buffer.length));
  }

  /** Lets go of the value, and of anything large. It must come between two lookups. */
  public void finish() {
    if (newestTrailer != ABSENT) {
      value = Bytes.empty();
      blob = null;
      operands.clear();
      newestTrailer = ABSENT;
    }
    if (key != usualKey) {
      key = usualKey;
    }
  }
}
