package dev.varve.bench.harness;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import org.openjdk.jmh.util.ListStatistics;

/**
 * The result of one benchmark.
 *
 * @param error half the width of its confidence interval; NaN if there are too few samples
 * @param notes the other figures that the fork left behind
 * @param isCount whether it was counted exactly. Its error then says how other probes might differ
 */
public record Measurement(double score, double error, Map<String, Double> notes, boolean isCount) {
  static final double CONFIDENCE = 0.95;

  public Measurement(double score, double error, Map<String, Double> notes) {
    this(score, error, notes, false);
  }

  public static Measurement of(double score) {
    return new Measurement(score, Double.NaN, Map.of());
  }

  /** The mean of the samples. */
  public static Measurement ofSamples(double[] samples) {
    ListStatistics statistics = new ListStatistics(samples);
    return new Measurement(statistics.getMean(), statistics.getMeanErrorAt(CONFIDENCE), Map.of());
  }

  /** This one divided by an independent other. */
  public Measurement over(Measurement other) {
    double ratio = score / other.score;
    return new Measurement(
        ratio,
        ratio * Math.hypot(error / score, other.error / other.score),
        Map.of(),
        isCount && other.isCount);
  }

  public Measurement times(double factor) {
    return new Measurement(score * factor, error * factor, notes, isCount);
  }

  public double note(String name) {
    return requireNonNull(notes.get(name), name);
  }
}
