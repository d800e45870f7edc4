package dev.varve.api;

/**
 * How new tables and large values are compressed. A store remembers the choice. Each file says how
 * it is, so a store may have any mixture, and {@link dev.varve.Varve#compact} rewrites its tables
 * in the current one.
 */
public enum Compression {
  /** For data that does not compress, or where reads that miss the row cache must be fastest. */
  NONE,

  /** The default. A table of similar records also gets a dictionary of what they share. */
  LZ4,

  /**
   * Zstandard with a trained dictionary: text takes about a third less space than with LZ4, and
   * writes, scans and reads that miss the row cache are slower. It needs the optional library
   * {@code com.github.luben:zstd-jni}, and so does every later opening of the store.
   */
  ZSTD
}
