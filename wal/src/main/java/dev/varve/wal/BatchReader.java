package dev.varve.wal;

import dev.varve.base.ByteReader;
import dev.varve.base.Keys;
import dev.varve.base.Limits;
import dev.varve.base.MalformedException;
import dev.varve.base.ValueType;
import java.util.Arrays;

/** Steps through the writes that a {@link BatchWriter} encoded, copying nothing. */
public final class BatchReader {
  private final ByteReader in;
  private ValueType type = ValueType.PUT;
  private int start;
  private int keyFrom;
  private int keyLength;
  private int valueFrom;
  private int valueLength;

  public BatchReader(byte[] batch) {
    this(batch, batch.length);
  }

  /** For a batch that fills only the start of its array. */
  public BatchReader(byte[] batch, int length) {
    this(batch, 0, length);
  }

  public BatchReader(byte[] bytes, int from, int to) {
    in = new ByteReader(bytes, from, to);
  }

  /** The array that the keys and values lie in. */
  public byte[] array() {
    return in.array();
  }

  public static boolean isWellFormed(byte[] batch) {
    try {
      BatchReader writes = new BatchReader(batch);
      while (writes.next()) {
        // Decoding is the check.
      }
      return true;
    } catch (MalformedException e) {
      return false;
    }
  }

  public boolean next() {
    if (!in.hasMore()) {
      return false;
    }
    start = in.position();
    type = ValueType.of(in.getByte());
    keyLength = in.getVarint(Limits.STORED_KEY_BYTES + (type == ValueType.DELETE_RANGE ? 1 : 0));
    MalformedException.check(keyLength > 0, "a key has no keyspace");
    keyFrom = in.skip(keyLength);
    valueLength = type == ValueType.DELETE ? 0 : in.getCount();
    valueFrom = in.skip(valueLength);
    MalformedException.check(
        type == ValueType.DELETE_RANGE
            ? Keys.compare(in.array(), keyFrom, keyLength, in.array(), valueFrom, valueLength) < 0
            : type != ValueType.BLOB_REFERENCE
                && type != ValueType.SUMMARY
                && type.allowsLength(valueLength),
        "a write does not fit its type");
    return true;
  }

  /** Where the current write starts. */
  public int start() {
    return start;
  }

  /** Where it ends. */
  public int end() {
    return in.position();
  }

  public ValueType type() {
    return type;
  }

  public int keyFrom() {
    return keyFrom;
  }

  public int keyLength() {
    return keyLength;
  }

  public int valueFrom() {
    return valueFrom;
  }

  public int valueLength() {
    return valueLength;
  }

  public byte[] copyKey() {
    return Arrays.copyOfRange(in.array(), keyFrom, keyFrom + keyLength);
  }

  public byte[] copyValue() {
    return Arrays.copyOfRange(in.array(), valueFrom, valueFrom + valueLength);
  }
}
