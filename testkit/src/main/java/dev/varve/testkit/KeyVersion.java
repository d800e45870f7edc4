package dev.varve.testkit;

import dev.varve.base.InternalCursor;
import dev.varve.base.StoredKey;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;

/** One version of a key, in a form that tests can compare and print. The key is a stored key. */
public record KeyVersion(String keyHex, long sequence, ValueType kind, String valueHex) {
  /** The order of a forward cursor. Hexadecimal strings sort as their unsigned bytes do. */
  public static final Comparator<KeyVersion> ORDER =
      Comparator.comparing(KeyVersion::keyHex)
          .thenComparing(Comparator.comparingLong(KeyVersion::sequence).reversed());

  private static final HexFormat HEX = HexFormat.of();

  public static KeyVersion put(byte[] userKey, long sequence, byte[] value) {
    return new KeyVersion(hex(userKey), sequence, ValueType.PUT, HEX.formatHex(value));
  }

  public static KeyVersion delete(byte[] userKey, long sequence) {
    return new KeyVersion(hex(userKey), sequence, ValueType.DELETE, "");
  }

  private static String hex(byte[] userKey) {
    return HEX.formatHex(StoredKey.of(StoredKey.DEFAULT_KEYSPACE, userKey));
  }

  public static KeyVersion at(InternalCursor cursor) {
    return new KeyVersion(
        HEX.formatHex(cursor.key(), 0, cursor.keyLength()),
        Trailer.sequence(cursor.trailer()),
        Trailer.type(cursor.trailer()),
        HEX.formatHex(
            cursor.value(), cursor.valueFrom(), cursor.valueFrom() + cursor.valueLength()));
  }

  /** Everything that the cursor yields from the bound on. */
  public static List<KeyVersion> drain(InternalCursor cursor, byte[] bound) {
    List<KeyVersion> versions = new ArrayList<>();
    for (boolean more = cursor.seek(bound); more; more = cursor.next()) {
      versions.add(at(cursor));
    }
    return versions;
  }

  public byte[] key() {
    return HEX.parseHex(keyHex);
  }

  public byte[] value() {
    return HEX.parseHex(valueHex);
  }

  public long trailer() {
    return Trailer.of(sequence, kind);
  }
}
