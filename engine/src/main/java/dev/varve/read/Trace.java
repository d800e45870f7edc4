package dev.varve.read;

import dev.varve.api.Step;
import dev.varve.base.Deadlines;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a caller wants to know of a lookup beyond its value. */
final class Trace {
  /** Null unless the steps are wanted. */
  final @Nullable List<Step> steps;

  long deadline = Deadlines.NEVER;

  Trace(@Nullable List<Step> steps) {
    this.steps = steps;
  }
}
