package dev.varve.bench.harness;

import java.util.Map;

/**
 * An exact count out of so many trials, with Wilson's 95% interval for the share. Unlike the usual
 * interval, that one holds for a count near 0 too.
 *
 * @param independence the share of the trials that do not repeat an earlier one. A repeat adds
 *     nothing to the evidence
 */
public record Proportion(long count, long trials, double independence) {
  private static final double Z = 1.959964;

  /** NaN if there were no trials. */
  public double share() {
    return (double) count / trials;
  }

  public double low() {
    return count == 0 ? share() : bound(-Z);
  }

  public double high() {
    return bound(Z);
  }

  /** With half the width of the interval as its error. */
  public Measurement asMeasurement() {
    return new Measurement(share(), (high() - low()) / 2, Map.of(), true);
  }

  private double bound(double z) {
    double n = trials * independence;
    double p = share();
    return (p + z * z / (2 * n) + z * Math.sqrt(p * (1 - p) / n + z * z / (4 * n * n)))
        / (1 + z * z / n);
  }
}
