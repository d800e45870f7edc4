package dev.varve.wal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.base.ByteReader;
import dev.varve.base.ByteWriter;
import dev.varve.base.MalformedException;
import dev.varve.util.Bytes;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;

/**
 * Describes a commit of a change feed. The commit's writes are encoded as a batch. A few follow the
 * header, and many are cut into further <em>chunks</em>.
 *
 * @param store the identity of the store that made it
 * @param previous no commit lies between that and this one
 * @param isFirst whether it is the first that its feed gives
 * @param afterEmpty whether that feed began on a store with no key
 * @param keyspaces the name of each keyspace that it writes to, by the id in its keys
 * @param chunks how many more chunks there are
 */
public record CommitHeader(
    UUID store,
    Position previous,
    Position position,
    boolean isFirst,
    boolean afterEmpty,
    boolean isIngestion,
    Map<Integer, String> keyspaces,
    int chunks) {
  private static final int VERSION = 1;
  private static final int FIRST = 1;
  private static final int INGESTION = 2;
  private static final int AFTER_EMPTY = 4;

  public CommitHeader asFirst(boolean beganEmpty) {
    return new CommitHeader(
        store, previous, position, true, beganEmpty, isIngestion, keyspaces, chunks);
  }

  public void encode(ByteWriter out) {
    out.putByte(VERSION);
    out.putUuid(store);
    previous.encode(out);
    position.encode(out);
    out.putByte(
        (isFirst ? FIRST : 0) | (afterEmpty ? AFTER_EMPTY : 0) | (isIngestion ? INGESTION : 0));
    out.putVarint(chunks);
    out.putVarint(keyspaces.size());
    keyspaces.forEach(
        (id, name) -> {
          out.putVarint(id);
          out.putSized(name.getBytes(UTF_8));
        });
  }

  public static CommitHeader decode(ByteReader in) {
    MalformedException.check(in.getByte() == VERSION, "a newer Varve made it");
    UUID store = in.getUuid();
    Position previous = Position.decode(in);
    Position position = Position.decode(in);
    int flags = in.getByte();
    int chunks = in.getVarint(Integer.MAX_VALUE - 1);
    Map<Integer, String> keyspaces = new LinkedHashMap<>();
    for (int left = in.getCount(); left > 0; left--) {
      keyspaces.put(in.getVarint(Integer.MAX_VALUE), new String(in.getSized(), UTF_8));
    }
    return new CommitHeader(
        store,
        previous,
        position,
        (flags & FIRST) != 0,
        (flags & AFTER_EMPTY) != 0,
        (flags & INGESTION) != 0,
        keyspaces,
        chunks);
  }

  /**
   * A chunk as it leaves the store: with a checksum at its end. That of a further chunk is mixed
   * with its place, so that chunks which are out of order or from another commit are noticed.
   */
  public static byte[] withChecksum(byte[] chunk, long sequence, int index) {
    byte[] whole = Arrays.copyOf(chunk, chunk.length + Integer.BYTES);
    Bytes.putInt(whole, chunk.length, checksum(chunk, chunk.length, sequence, index));
    return whole;
  }

  /** Checks such a chunk, and returns a reader of what precedes the checksum. */
  public static ByteReader checked(byte[] whole, long sequence, int index) {
    int length = whole.length - Integer.BYTES;
    MalformedException.check(
        length > 0 && Bytes.getInt(whole, length) == checksum(whole, length, sequence, index),
        "a checksum does not match");
    return new ByteReader(whole, 0, length);
  }

  private static int checksum(byte[] bytes, int length, long sequence, int index) {
    return Bytes.crc32c(bytes, 0, length) ^ (index == 0 ? 0 : (int) sequence * 0x9E3779B1 + index);
  }
}
