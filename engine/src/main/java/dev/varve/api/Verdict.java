package dev.varve.api;

/**
 * What one memtable or table contributed to a lookup, or to a scan: see {@link ScanExplanation}.
 */
public enum Verdict {
  /** The key lies outside the range of the table's keys. Nothing was read. */
  OUT_OF_RANGE("outside its key range"),

  /** The filter said that the key is not there. No data was read. */
  FILTERED("filter said no"),

  /** The filter said "maybe", and the search found that the key is not there. */
  FALSE_POSITIVE("false positive"),

  /** No filter was asked, and the search found that the key is not there. */
  NOT_FOUND("not there"),

  /** The key is there, but was written after the reader's snapshot. */
  TOO_NEW("only newer versions"),

  /** Adds or appends are there, but not the value that they apply to. The lookup goes on. */
  OPERANDS("adds or appends"),
  /**
   * For a scan: it returned none of the versions in its range. They are tombstones, or were
   * overwritten or deleted, or have expired, or lie in a table and are too new. A table that has
   * only deleted keys gets this verdict unread. A memtable shows a scan nothing that is too new.
   */
  NONE_LIVE("no live entry"),
  /** The key's value is there. The lookup ends. */
  FOUND("found"),

  /** A tombstone is there. The lookup ends, and the key is absent. */
  DELETED("deleted"),

  /**
   * A value is there, under a newer range tombstone, which the first step that {@linkplain
   * Step#hasRangeTombstone() has one} holds. The lookup ends, and the key is absent.
   */
  RANGE_DELETED("found, but deleted"),

  /** A value is there, past its deadline. The lookup ends, and the key is absent. */
  EXPIRED("expired");

  private final String description;

  Verdict(String description) {
    this.description = description;
  }

  /** A few words for people. */
  public String description() {
    return description;
  }

  /** Whether older memtables and tables no longer matter. */
  public boolean endsLookup() {
    return compareTo(FOUND) >= 0;
  }
}
