package dev.varve.batch;

import static java.util.Objects.requireNonNull;

import dev.varve.base.ByteWriter;
import dev.varve.base.Kind;
import dev.varve.base.Limits;
import dev.varve.base.StoredKey;
import org.jspecify.annotations.Nullable;

/**
 * Encodes writes, one after another, as {@code kind | key length | stored key} and for a put {@code
 * value length | value}. Every write passes through here, so this is where the limits are enforced.
 */
public final class BatchWriter {
  private final ByteWriter out;

  public BatchWriter() {
    this(64);
  }

  private BatchWriter(int capacity) {
    out = new ByteWriter(capacity);
  }

  /** A batch of one write. A null value is a deletion. */
  public static byte[] single(int keyspace, byte[] key, byte @Nullable [] value) {
    BatchWriter batch = new BatchWriter(encodedBytes(keyspace, key, value));
    batch.encode(keyspace, key, value);
    return batch.out.array();
  }

  /** Adds a write, or throws and leaves the batch as it was. A null value is a deletion. */
  public void add(int keyspace, byte[] key, byte @Nullable [] value) {
    int bytes = encodedBytes(keyspace, key, value);
    Limits.check("batch", (long) out.length() + bytes, Limits.BATCH_BYTES);
    out.reserve(bytes);
    encode(keyspace, key, value);
  }

  private static int encodedBytes(int keyspace, byte[] key, byte @Nullable [] value) {
    Limits.check("key", requireNonNull(key, "key").length, Limits.KEY_BYTES);
    int keyLength = StoredKey.prefixBytes(keyspace) + key.length;
    int bytes = 1 + ByteWriter.varintBytes(keyLength) + keyLength;
    if (value == null) {
      return bytes;
    }
    Limits.check("value", value.length, Limits.VALUE_BYTES);
    return bytes + ByteWriter.varintBytes(value.length) + value.length;
  }

  private void encode(int keyspace, byte[] key, byte @Nullable [] value) {
    out.putByte((value == null ? Kind.DELETE : Kind.PUT).code());
    int keyLength = StoredKey.prefixBytes(keyspace) + key.length;
    out.putVarint(keyLength);
    int at = out.extend(keyLength);
    StoredKey.write(keyspace, key, out.array(), at);
    if (value != null) {
      out.putSized(value);
    }
  }

  public int bytes() {
    return out.length();
  }

  public byte[] toArray() {
    return out.toArray();
  }
}
