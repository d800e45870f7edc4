package dev.varve.labs.starters;

import dev.varve.labs.api.MergeLab;
import java.util.Iterator;
import java.util.List;

/** One scan over several sorted runs. README.md has the steps. */
public class MergingScan implements MergeLab {
  /**
   * The live entries from {@code from} up to but not including {@code to}. The newest run comes
   * first.
   */
  @Override
  public Iterator<Entry> scan(List<Cursor> runs, String from, String to) {
    throw new UnsupportedOperationException("scan");
  }
}
