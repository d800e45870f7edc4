package dev.varve.api;

import java.util.Optional;

/** How far a {@link ChangeFeed} is behind. Later versions add figures, so do not implement it. */
public interface ChangeFeedStats {
  /** The feed's name. */
  String name();

  /** The commits that it has not acknowledged. A broken feed has none. */
  long lagCommits();

  /** Their size before compression. */
  long lagBytes();

  /** The size past which it is broken. */
  long maxLagBytes();

  /** Why it is broken, if it is. */
  Optional<String> broken();
}
