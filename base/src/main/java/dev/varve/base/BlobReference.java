package dev.varve.base;

/**
 * Where a large value lies, which a table holds in the value's place. It is the stored value of a
 * {@link ValueType#BLOB_REFERENCE}, after the deadline.
 *
 * @param file the number of the blob file
 * @param length the size of the blob there, which may be compressed
 * @param valueLength the size of the value
 * @param checksum the blob's own checksum again, so that no other blob can pass for it
 */
public record BlobReference(long file, long offset, int length, int valueLength, int checksum) {
  /** With the deadline. */
  public static final int STORED_BYTES = Deadlines.BYTES + 2 * Long.BYTES + 3 * Integer.BYTES;

  /** The reference of an entry of that type. */
  public static BlobReference of(InternalCursor entry) {
    return decode(entry.value(), entry.valueFrom());
  }

  /** Decodes the stored value that starts at {@code from}. */
  public static BlobReference decode(byte[] bytes, int from) {
    ByteReader in = new ByteReader(bytes, from + Deadlines.BYTES, from + STORED_BYTES);
    return new BlobReference(in.getLong(), in.getLong(), in.getInt(), in.getInt(), in.getInt());
  }

  /** The stored value. The deadline may be never. */
  public byte[] encode(long deadline) {
    ByteWriter out = new ByteWriter(STORED_BYTES);
    out.putLong(deadline);
    out.putLong(file);
    out.putLong(offset);
    out.putInt(length);
    out.putInt(valueLength);
    out.putInt(checksum);
    return out.array();
  }
}
