package dev.varve.cli.verbs;

import dev.varve.cli.io.Screen;
import dev.varve.cli.store.Target;

/** A picocli command on a store. The caller supplies the store: a DIR argument, or the shell's. */
public interface Verb {
  /** Returns the exit code. */
  int run(Target target, Screen screen);
}
