package dev.varve.cli.verbs;

import dev.varve.cli.io.Screen;
import dev.varve.cli.store.Target;

/** A picocli command that leaves it to its caller to say which store it is about. */
public interface Verb {
  /** Returns the exit code. */
  int run(Target target, Screen screen);
}
