package dev.varve.error;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.util.Printable;

/**
 * A change feed has lost commits that were not acknowledged, and gives no more. The store is sound.
 * Drop the feed, and start again from the snapshot of a new one.
 */
public final class BrokenFeedException extends VarveException {
  private static final long serialVersionUID = 1;

  /** The feed of this name is broken for this reason. */
  public BrokenFeedException(String name, String reason) {
    super(
        "the change feed %s is broken, because %s; drop it, and start again from a new one"
            .formatted(Printable.quoted(name.getBytes(UTF_8)), reason));
  }
}
