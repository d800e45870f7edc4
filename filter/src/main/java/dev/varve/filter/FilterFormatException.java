package dev.varve.filter;

import java.io.IOException;

/** A stream does not hold a filter that can be read. */
public final class FilterFormatException extends IOException {
  private static final long serialVersionUID = 1;

  FilterFormatException(String message) {
    super(message);
  }
}
