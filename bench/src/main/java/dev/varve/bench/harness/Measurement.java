package dev.varve.bench.harness;

import static java.util.Objects.requireNonNull;

import java.util.Map;

/**
 * The result of one benchmark.
 *
 * @param error half the width of JMH's 99.9% confidence interval; NaN if there are too few samples
 * @param notes the other figures that the fork left behind
 */
public record Measurement(double score, double error, Map<String, Double> notes) {
  public static Measurement of(double score) {
    return new Measurement(score, Double.NaN, Map.of());
  }

  public Measurement times(double factor) {
    return new Measurement(score * factor, error * factor, notes);
  }

  public double note(String name) {
    return requireNonNull(notes.get(name), name);
  }
}
