package dev.varve.labs.starters;

import dev.varve.labs.api.TableLab;
import java.io.IOException;
import java.util.List;

/** A table of blocks, with an index and a filter. README.md has the steps. */
public class SortedTable implements TableLab {
  /** Step 1. Writes the sorted entries as data blocks, and then the index, filter and footer. */
  @Override
  public void write(List<Entry> entries, int entriesPerBlock, BlockFile file) throws IOException {
    throw new UnsupportedOperationException("write");
  }

  /** Step 2. Called on a new object. Reads the index and the filter into fields of your own. */
  @Override
  public void open(BlockFile file, boolean useFilter) throws IOException {
    throw new UnsupportedOperationException("open");
  }

  /** Step 3. The key's value, or null. Reads at most one block. */
  @Override
  public String get(String key) throws IOException {
    throw new UnsupportedOperationException("get");
  }

  /** Step 4. The entries from {@code from} up to but not including {@code to}. */
  @Override
  public List<Entry> scan(String from, String to) throws IOException {
    throw new UnsupportedOperationException("scan");
  }
}
