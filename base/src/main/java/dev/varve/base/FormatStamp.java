package dev.varve.base;

import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;
import dev.varve.error.UnsupportedFormatException;
import dev.varve.util.Bytes;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Says what kind of file this is, and in which version. Its own layout never changes and it has its
 * own checksum, so a damaged file is never mistaken for a newer one.
 *
 * @param magic eight ASCII characters
 * @param version the version that is written, and the newest that is read
 */
public record FormatStamp(String magic, int version) {
  public static final int BYTES = 16;

  private static final int VERSION_AT = 8;
  private static final int CHECKSUM_AT = 12;

  public byte[] encode() {
    byte[] stamp = Arrays.copyOf(magic.getBytes(StandardCharsets.US_ASCII), BYTES);
    Bytes.putInt(stamp, VERSION_AT, version);
    Bytes.putInt(stamp, CHECKSUM_AT, Bytes.crc32c(stamp, 0, CHECKSUM_AT));
    return stamp;
  }

  /** Checks the stamp that {@code file} should have at {@code offset}, and returns its version. */
  public int check(ReadableFile file, long offset) {
    if (file.size() < BYTES) {
      throw new CorruptionException(file.path(), 0, "it has only " + file.size() + " bytes");
    }
    byte[] stamp = file.read(offset, BYTES);
    int found = Bytes.getInt(stamp, VERSION_AT);
    if (found < 1 || !Arrays.equals(stamp, new FormatStamp(magic, found).encode())) {
      throw new CorruptionException(file.path(), offset, "the " + magic + " stamp is not there");
    }
    if (found > version) {
      throw new UnsupportedFormatException(file.path(), found, version);
    }
    return found;
  }

  /** Whether the file has this kind's eight characters at {@code offset}, whatever follows them. */
  public boolean isAt(ReadableFile file, long offset) {
    return offset >= 0
        && offset + BYTES <= file.size()
        && Arrays.equals(file.read(offset, VERSION_AT), magic.getBytes(StandardCharsets.US_ASCII));
  }
}
