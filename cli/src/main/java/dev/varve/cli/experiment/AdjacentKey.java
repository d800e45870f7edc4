package dev.varve.cli.experiment;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.base.Limits;
import java.util.Arrays;

/** Makes keys that are probably absent. */
public final class AdjacentKey {
  private AdjacentKey() {}

  /**
   * A key that sorts just after this one. A key outside a table's range would never reach its
   * filter.
   */
  public static byte[] of(byte[] key) {
    return of(key, 0);
  }

  /** Each number gives a different key. */
  public static byte[] of(byte[] key, long number) {
    byte[] suffix = (number == 0 ? "?" : "?" + number).getBytes(UTF_8);
    byte[] neighbour = Arrays.copyOf(key, Math.min(key.length + suffix.length, Limits.KEY_BYTES));
    System.arraycopy(suffix, 0, neighbour, neighbour.length - suffix.length, suffix.length);
    return neighbour;
  }
}
