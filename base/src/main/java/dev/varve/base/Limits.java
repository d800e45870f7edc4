package dev.varve.base;

import static java.util.Objects.requireNonNull;

/** The largest things that a store accepts. Decoders rely on them too. */
public final class Limits {
  public static final int KEY_BYTES = 64 << 10;
  public static final int VALUE_BYTES = 64 << 20;
  public static final int BATCH_BYTES = 256 << 20;
  public static final int KEYSPACE_NAME_BYTES = 255;

  /** Appends can take a value past {@link #VALUE_BYTES}, as far as it can still be read. */
  public static final long APPENDED_VALUE_BYTES =
      Math.min(128 << 20, Runtime.getRuntime().maxMemory() / 4);

  /** An ingestion takes more than that, so whatever has been exported can be loaded. */
  public static final int INGESTED_VALUE_BYTES = 250 << 20;

  public static final int STORED_KEY_BYTES = KEY_BYTES + StoredKey.MAX_PREFIX_BYTES;

  public static final int STORED_VALUE_BYTES = VALUE_BYTES + MergeOperand.HEADER_BYTES;

  private Limits() {}

  /** Refuses a {@code what} of more than {@code limit} bytes. */
  public static void check(String what, long bytes, int limit) {
    if (bytes > limit) {
      String size = limit >= 1 << 20 ? (limit >> 20) + " MiB" : (limit >> 10) + " KiB";
      throw new IllegalArgumentException(
          "a " + what + " of " + bytes + " bytes is over the limit of " + size);
    }
  }

  /** Refuses a key that is null or too long. */
  public static void checkKey(byte[] key) {
    check("key", requireNonNull(key, "key").length, KEY_BYTES);
  }

  /** Refuses a keyspace's name, in UTF-8, that is empty or too long. */
  public static void checkKeyspaceName(byte[] name) {
    if (name.length == 0 || name.length > KEYSPACE_NAME_BYTES) {
      throw new IllegalArgumentException(
          "a keyspace's name must have from 1 to "
              + KEYSPACE_NAME_BYTES
              + " bytes, not "
              + name.length);
    }
  }
}
