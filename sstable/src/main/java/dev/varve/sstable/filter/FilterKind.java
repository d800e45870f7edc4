package dev.varve.sstable.filter;

import dev.varve.base.MalformedException;

/** The kinds of filter that a table can carry. The code is stored. */
public enum FilterKind {
  NONE(0),
  BLOOM(1),
  RIBBON(2);

  private final int code;

  FilterKind(int code) {
    this.code = code;
  }

  public int code() {
    return code;
  }

  public static FilterKind of(int code) {
    for (FilterKind kind : values()) {
      if (kind.code == code) {
        return kind;
      }
    }
    throw new MalformedException("the filter has the unknown kind " + code);
  }
}
