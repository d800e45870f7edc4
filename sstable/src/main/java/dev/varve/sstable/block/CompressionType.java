package dev.varve.sstable.block;

import dev.varve.base.MalformedException;
import dev.varve.util.Log;

/** How data blocks and blobs are compressed. The code is stored. */
public enum CompressionType {
  NONE(0),
  LZ4(1),
  ZSTD(2);

  /** What to tell a user who needs Zstd and does not have it. */
  public static final String ZSTD_NEEDS =
      "needs the library com.github.luben:zstd-jni, which cannot be loaded or is too old; add a current version to the class path, or require its module. Its native code also needs a temporary directory that can be written, and on JDK 24 and later --enable-native-access=ALL-UNNAMED";

  private final int code;

  CompressionType(int code) {
    this.code = code;
  }

  public int code() {
    return code;
  }

  public static CompressionType of(int code) {
    for (CompressionType type : values()) {
      if (type.code == code) {
        return type;
      }
    }
    throw new MalformedException("the compression has the unknown code " + code);
  }

  public boolean isAvailable() {
    return this != ZSTD || ZstdLibrary.LOADED;
  }

  /** Throws if this program cannot read what is compressed so. */
  public void checkAvailable() {
    if (!isAvailable()) {
      throw MalformedException.missingLibrary("is compressed with Zstd, and " + ZSTD_NEEDS);
    }
  }

  /**
   * The size at which a data block is closed. A get that misses the row cache decompresses a whole
   * block, so they are small. Whoever chooses Zstd wants a small store, which larger blocks give.
   */
  public int blockBytes() {
    return this == ZSTD ? 4096 : 1024;
  }

  public Compressor newCompressor() {
    return switch (this) {
      case NONE -> Compressor.NONE;
      case LZ4 -> new Lz4();
      case ZSTD -> ZstdCodec.compressor(null);
    };
  }

  /** Decompresses what {@link #newCompressor} wrote. */
  void decompress(byte[] source, int from, int length, byte[] target, int at, int plainLength) {
    if (this == LZ4) {
      Lz4.decompress(source, from, length, target, at, plainLength);
    } else {
      checkAvailable();
      ZstdCodec.decompress(null, source, from, length, target, at, plainLength);
    }
  }

  /** A class of its own, so that the native library is loaded only when it is asked about. */
  private static final class ZstdLibrary {
    static final boolean LOADED = load();

    private static boolean load() {
      try {
        ZstdCodec.load();
        return true;
      } catch (LinkageError | RuntimeException e) {
        Log.debug(() -> "zstd-jni does not work: " + e);
        return false;
      }
    }
  }
}
