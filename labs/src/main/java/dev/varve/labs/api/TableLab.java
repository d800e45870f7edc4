package dev.varve.labs.api;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A sorted table with an index and a filter, in a file of numbered blocks. */
public interface TableLab {
  /** A key and its value. */
  record Entry(String key, String value) {
    @Override
    public String toString() {
      return key + "=\"" + value + "\"";
    }
  }

  /** A file that is written and read one whole block at a time. Blocks count from 0. */
  interface BlockFile {
    /** Adds a block of any length, and returns its number. */
    int append(byte[] block);

    int blockCount();

    byte[] read(int number);
  }

  /** Writes entries that are sorted and distinct. Only the last data block may have fewer. */
  void write(List<Entry> entries, int entriesPerBlock, BlockFile file) throws IOException;

  /** Called on a new object. It may read anything but a data block. */
  void open(BlockFile file, boolean useFilter) throws IOException;

  /** The key's value, or null. */
  @Nullable String get(String key) throws IOException;

  /** The entries from {@code from} up to but not including {@code to}. */
  List<Entry> scan(String from, String to) throws IOException;
}
