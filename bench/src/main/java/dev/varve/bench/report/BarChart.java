package dev.varve.bench.report;

import dev.varve.bench.harness.Measurement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Horizontal bars from zero, in groups. Each is compared with the pale baseline above it. */
public final class BarChart extends Chart {
  private static final int LABEL_WIDTH = 280;
  private static final int BAR_WIDTH = 280;
  private static final int ROW_HEIGHT = 22;

  private record Bar(String label, Measurement figure, boolean isBaseline) {}

  private final String unit;
  private final String better;
  private final String worse;
  private final Map<String, List<Bar>> groups = new LinkedHashMap<>();

  /** The two phrases follow "3 times", for a bar that is shorter or longer than its baseline. */
  public BarChart(String name, String title, String better, String worse) {
    super(name, title);
    this.unit = title.substring(0, 1).toLowerCase(Locale.ROOT) + title.substring(1);
    this.better = better;
    this.worse = worse;
  }

  public static BarChart ofTimes(String name, String title) {
    return new BarChart(name, title, "as fast", "as slow");
  }

  public void add(String group, String label, Measurement figure, boolean isBaseline) {
    groups
        .computeIfAbsent(group, unused -> new ArrayList<>())
        .add(new Bar(label, figure, isBaseline));
  }

  @Override
  boolean isEmpty() {
    return groups.isEmpty();
  }

  @Override
  int draw(StringBuilder svg) {
    int y = 0;
    for (Map.Entry<String, List<Bar>> group : groups.entrySet()) {
      svg.append("<g font-weight=\"bold\">")
          .append(text(8, y + 13, "start", "#000", group.getKey()))
          .append("</g>\n");
      // Each group has its own scale, since groups can differ a thousandfold.
      double longest =
          group.getValue().stream()
              .map(Bar::figure)
              .filter(BarChart::isDrawn)
              .mapToDouble(BarChart::high)
              .reduce(Double.MIN_NORMAL, Math::max);
      Measurement baseline = Measurement.of(Double.NaN);
      for (Bar bar : group.getValue()) {
        y += ROW_HEIGHT;
        baseline = bar.isBaseline ? bar.figure : baseline;
        drawBar(
            svg,
            y,
            bar,
            BAR_WIDTH / longest,
            bar.isBaseline ? "" : comparison(bar.figure, baseline));
      }
      y += ROW_HEIGHT + 6;
    }
    svg.append(text(LABEL_WIDTH, y + 8, "start", "#555", unit));
    return y + 14;
  }

  private static boolean isDrawn(Measurement figure) {
    return !Double.isNaN(figure.score()) && !Cell.of(figure).isMeaningless();
  }

  private static double high(Measurement figure) {
    return figure.score() + (Double.isNaN(figure.error()) ? 0 : figure.error());
  }

  private static void drawBar(StringBuilder svg, int y, Bar bar, double scale, String comparison) {
    Measurement figure = bar.figure;
    svg.append(text(LABEL_WIDTH - 8, y + 13, "end", "#000", bar.label));
    if (!isDrawn(figure)) {
      svg.append(text(LABEL_WIDTH, y + 13, "start", "#b3261e", Cell.of(figure).shown()));
      return;
    }
    svg.append(
        "<rect x=\"%s\" y=\"%s\" width=\"%s\" height=\"17\" fill=\"%s\" stroke=\"#555\"/>\n"
            .formatted(
                LABEL_WIDTH,
                y,
                Math.round(scale * figure.score()),
                bar.isBaseline ? "#f2f2f2" : "#5b9bc0"));
    double right = LABEL_WIDTH + scale * high(figure);
    if (figure.error() > 0) {
      double left = right - 2 * scale * figure.error();
      svg.append(
          line(
              "#000", SOLID, left, y + 4, left, y + 13, left, y + 8.5, right, y + 8.5, right, y + 4,
              right, y + 13));
    }
    svg.append(text(right + 6, y + 13, "start", "#000", Cell.of(figure).shown() + comparison));
  }

  private String comparison(Measurement figure, Measurement baseline) {
    double ratio = baseline.score() / figure.score();
    if (!isDrawn(baseline) || !Double.isFinite(ratio) || ratio == 0) {
      return "";
    }
    return ": "
        + Cell.of(ratio >= 1 ? baseline.over(figure) : figure.over(baseline)).shown()
        + " times "
        + (ratio >= 1 ? better : worse);
  }
}
