package dev.varve.cli;

import dev.varve.base.Limits;
import java.util.Arrays;

/** Makes keys that are probably absent. */
public final class Neighbour {
  private Neighbour() {}

  /** It sorts right after the key. Outside the keys' range, no filter would be asked about it. */
  public static byte[] of(byte[] key) {
    byte[] neighbour = Arrays.copyOf(key, Math.min(key.length + 1, Limits.KEY_BYTES));
    neighbour[neighbour.length - 1] = '?';
    return neighbour;
  }
}
