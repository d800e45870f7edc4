package dev.varve.filter;

/** A {@link CuckooFilter} has no place for a key. It is as it was before the call. */
public final class FilterFullException extends IllegalStateException {
  private static final long serialVersionUID = 1;

  FilterFullException(String message) {
    super(message);
  }
}
