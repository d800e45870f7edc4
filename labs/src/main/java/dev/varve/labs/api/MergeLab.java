package dev.varve.labs.api;

import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One scan over several sorted runs, in which the newest version of each key wins. */
public interface MergeLab {
  /** A key and its value. */
  record Entry(String key, String value) {
    @Override
    public String toString() {
      return key + "=" + value;
    }
  }

  /** A position in one sorted run. It has none until the first seek. */
  interface Cursor {
    /** Goes to the first key that is not less than this one. */
    void seek(String key);

    /** False once it has passed the last key. */
    boolean isValid();

    void next();

    String key();

    /** Null for a tombstone. */
    @Nullable String value();
  }

  /**
   * The live entries from {@code from} up to but not including {@code to}, in order of key.
   *
   * @param runs the newest first
   */
  Iterator<Entry> scan(List<Cursor> runs, String from, String to);
}
