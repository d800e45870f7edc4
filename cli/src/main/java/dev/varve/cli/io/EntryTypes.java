package dev.varve.cli.io;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.util.Printable;
import java.util.function.Supplier;

/** The types of a keyspace's keys and values. */
public record EntryTypes(DataType key, DataType value) {
  public static final EntryTypes BYTES = new EntryTypes(DataType.BYTES, DataType.BYTES);

  public boolean isPlain() {
    return key.isPlain() && value.isPlain();
  }

  public ObjectNode putKey(ObjectNode json, byte[] keyBytes, boolean hex) {
    return readKey(() -> key.putIn(json, "key", keyBytes, hex));
  }

  public ObjectNode putValue(ObjectNode json, byte[] keyBytes, byte[] valueBytes, boolean hex) {
    return readValue(keyBytes, () -> value.putIn(json, "value", valueBytes, hex));
  }

  /** Decodes a stored key, or says which option is at fault. */
  public <T> T readKey(Supplier<T> decoding) {
    try {
      return decoding.get();
    } catch (IllegalArgumentException e) {
      throw new UserError("a key does not fit --key-type: " + e.getMessage());
    }
  }

  /** Decodes a stored value, or says whose it is and which option is at fault. */
  public <T> T readValue(byte[] keyBytes, Supplier<T> decoding) {
    try {
      return decoding.get();
    } catch (IllegalArgumentException e) {
      throw new UserError(
          "the value of %s does not fit --value-type: %s"
              .formatted(key.label(keyBytes, Printable.SHORT_CHARACTERS), e.getMessage()));
    }
  }
}
