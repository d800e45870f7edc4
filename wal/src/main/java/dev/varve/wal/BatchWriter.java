package dev.varve.wal;

import static java.util.Objects.requireNonNull;

import dev.varve.base.ByteWriter;
import dev.varve.base.Deadlines;
import dev.varve.base.Limits;
import dev.varve.base.MergeOperand;
import dev.varve.base.StoredKey;
import dev.varve.base.ValueType;
import dev.varve.util.Bytes;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Encodes writes, one after another, as {@code type | key length | stored key} and for a put {@code
 * value length | value}. Every write passes through here, so this is where the limits are enforced.
 */
public final class BatchWriter {
  private ByteWriter out;
  private final int maxValueBytes;
  private int maxBytes = Limits.BATCH_BYTES;

  public BatchWriter() {
    this(64, Limits.VALUE_BYTES);
  }

  /** For an ingestion, whose values go straight into blob files and so may be longer. */
  public static BatchWriter forIngestion() {
    return new BatchWriter(64, Limits.INGESTED_VALUE_BYTES);
  }

  /** For writes that have passed the limits once, together with what the store adds to them. */
  public static BatchWriter forRecord(int capacity) {
    BatchWriter batch = new BatchWriter(capacity, Limits.RECORD_BYTES);
    batch.maxBytes = Limits.RECORD_BYTES;
    return batch;
  }

  private BatchWriter(int capacity, int maxValueBytes) {
    this.out = new ByteWriter(capacity);
    this.maxValueBytes = maxValueBytes;
  }

  /** A batch of one write. A null value is a deletion. */
  public static byte[] single(int keyspace, byte[] key, byte @Nullable [] value) {
    BatchWriter batch =
        new BatchWriter(
            encodedBytes(keyspace, key, 0, value, Limits.VALUE_BYTES), Limits.VALUE_BYTES);
    batch.encode(keyspace, key, value);
    return batch.out.array();
  }

  /** A batch of the one write that {@code write} adds, without another copy of its value. */
  public static byte[] single(Consumer<BatchWriter> write) {
    BatchWriter batch = new BatchWriter(0, Limits.VALUE_BYTES);
    write.accept(batch);
    return batch.out.array();
  }

  /** Adds a write, or throws and leaves the batch as it was. A null value is a deletion. */
  public void add(int keyspace, byte[] key, byte @Nullable [] value) {
    makeRoom(encodedBytes(keyspace, key, 0, value, maxValueBytes));
    encode(keyspace, key, value);
  }

  /** Adds a put whose stored value starts with the deadline. */
  public void addExpiring(int keyspace, byte[] key, byte[] value, long deadline) {
    requireNonNull(value, "value");
    makeRoom(encodedBytes(keyspace, key, Deadlines.BYTES, value, maxValueBytes));
    encodeKey(ValueType.EXPIRING_PUT, keyspace, key);
    out.putVarint((long) Deadlines.BYTES + value.length);
    out.putLong(deadline);
    out.put(value);
  }

  /** Adds a put with this deadline, which may be never. */
  public void add(int keyspace, byte[] key, byte[] value, long deadline) {
    if (deadline == Deadlines.NEVER) {
      add(keyspace, key, value);
    } else {
      addExpiring(keyspace, key, value, deadline);
    }
  }

  /** Adds a put that gets its deadline from {@link Batch#stamp}. */
  public void addWithLifetime(int keyspace, byte[] key, byte[] value, long lifetimeMillis) {
    addExpiring(keyspace, key, value, -lifetimeMillis);
  }

  /** Adds the operand of an add. A lifetime of 0 is none. */
  public void addIncrement(int keyspace, byte[] key, long amount, long lifetimeMillis) {
    addIncrement(keyspace, key, amount, -1, lifetimeMillis);
  }

  public void addIncrement(
      int keyspace, byte[] key, long amount, long timeMillis, long lifetimeMillis) {
    byte[] payload = new byte[Long.BYTES];
    Bytes.putLong(payload, 0, amount);
    addOperand(ValueType.ADD, keyspace, key, payload, timeMillis, lifetimeMillis);
  }

  public void addAppend(int keyspace, byte[] key, byte[] suffix, long lifetimeMillis) {
    addOperand(
        ValueType.APPEND, keyspace, key, requireNonNull(suffix, "suffix"), -1, lifetimeMillis);
  }

  /** A time of -1 is left for {@link Batch#stamp} to fill in. */
  public void addOperand(
      ValueType type,
      int keyspace,
      byte[] key,
      byte[] payload,
      long timeMillis,
      long lifetimeMillis) {
    makeRoom(encodedBytes(keyspace, key, MergeOperand.HEADER_BYTES, payload, maxValueBytes));
    encodeKey(type, keyspace, key);
    out.putVarint((long) MergeOperand.HEADER_BYTES + payload.length);
    out.putLong(timeMillis);
    out.putLong(lifetimeMillis);
    out.put(payload);
  }

  /** Adds all the writes of an encoded batch. */
  public void addAll(byte[] batch) {
    makeRoom(batch.length);
    out.put(batch);
  }

  /** Adds the start as a key and the stored end as its value. An empty range adds nothing. */
  public void addRangeDeletion(int keyspace, byte[] start, byte @Nullable [] end) {
    // One byte more than a key, so that a range can start or end just past the longest.
    Limits.check(
        "range's bound",
        Math.max(start.length, end == null ? 0 : end.length) - 1L,
        Limits.KEY_BYTES);
    if (!Arrays.equals(start, end)) {
      byte[] storedEnd = end == null ? StoredKey.endOf(keyspace) : StoredKey.of(keyspace, end);
      makeRoom(encodedKeyBytes(keyspace, start) + sizedBytes(storedEnd.length));
      encodeKey(ValueType.DELETE_RANGE, keyspace, start);
      out.putSized(storedEnd);
    }
  }

  /** {@code bytes} must be exact: a writer that starts with no room ends with none to spare. */
  private void makeRoom(int bytes) {
    Limits.check("batch", (long) out.length() + bytes, maxBytes);
    if (out.array().length == 0) {
      out = new ByteWriter(bytes);
    } else {
      out.reserve(bytes);
    }
  }

  /** The size of a write whose stored value has {@code headerBytes} in front of the user's. */
  private static int encodedBytes(
      int keyspace, byte[] key, int headerBytes, byte @Nullable [] value, int maxValueBytes) {
    Limits.checkKey(key);
    int bytes = encodedKeyBytes(keyspace, key);
    if (value == null) {
      return bytes;
    }
    Limits.check("value", value.length, maxValueBytes);
    return bytes + sizedBytes(headerBytes + value.length);
  }

  private static int encodedKeyBytes(int keyspace, byte[] key) {
    return 1 + sizedBytes(StoredKey.prefixBytes(keyspace) + key.length);
  }

  private static int sizedBytes(int length) {
    return ByteWriter.varintBytes(length) + length;
  }

  private void encode(int keyspace, byte[] key, byte @Nullable [] value) {
    encodeKey(value == null ? ValueType.DELETE : ValueType.PUT, keyspace, key);
    if (value != null) {
      out.putSized(value);
    }
  }

  private void encodeKey(ValueType type, int keyspace, byte[] key) {
    out.putByte(type.code());
    int keyLength = StoredKey.prefixBytes(keyspace) + key.length;
    out.putVarint(keyLength);
    int at = out.extend(keyLength);
    StoredKey.write(keyspace, key, out.array(), at);
  }

  /** Starts again. It keeps the room of a usual batch, so that the next one need not grow. */
  public void clear() {
    out.clear(1 << 20);
  }

  /** Reads the writes so far without copying them. The reader is valid until the next is added. */
  public BatchReader reader() {
    return new BatchReader(out.array(), out.length());
  }

  public int bytes() {
    return out.length();
  }

  public byte[] toArray() {
    return out.toArray();
  }
}
