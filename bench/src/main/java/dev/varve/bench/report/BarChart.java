package dev.varve.bench.report;

import java.util.ArrayList;
import java.util.List;

/** Horizontal bars from zero, as SVG that needs nothing else. */
public final class BarChart {
  private static final int WIDTH = 760;
  private static final int LABEL_WIDTH = 290;
  private static final int BAR_WIDTH = 390;
  private static final int TOP = 40;
  private static final int ROW_HEIGHT = 22;

  private record Bar(String label, double value, boolean strong) {}

  private final String title;
  private final List<Bar> bars = new ArrayList<>();

  public BarChart(String title) {
    this.title = title;
  }

  /** A bar that is not {@code strong} is grey: the baseline that the others are read against. */
  public void add(String label, double value, boolean strong) {
    bars.add(new Bar(label, value, strong));
  }

  boolean isEmpty() {
    return bars.isEmpty();
  }

  String toSvg() {
    double longest =
        Math.max(Double.MIN_NORMAL, bars.stream().mapToDouble(Bar::value).max().orElse(1));
    int height = TOP + ROW_HEIGHT * bars.size() + 10;
    StringBuilder svg = new StringBuilder();
    svg.append(
        """
        <svg xmlns="http://www.w3.org/2000/svg" width="%1$s" height="%2$s" viewBox="0 0 %1$s %2$s" \
        font-family="sans-serif" font-size="13" role="img" aria-label="%3$s">
        <rect width="100%%" height="100%%" fill="#fff"/>
        <text x="8" y="22" font-size="15" font-weight="bold">%3$s</text>
        """
            .formatted(WIDTH, height, Markup.escape(title)));
    for (int i = 0; i < bars.size(); i++) {
      Bar bar = bars.get(i);
      long length = Math.round(BAR_WIDTH * bar.value / longest);
      svg.append(
          """
          <g transform="translate(%s %s)"><text x="-8" y="13" text-anchor="end">%s</text>\
          <rect width="%s" height="17" fill="%s"/><text x="%s" y="13">%s</text></g>
          """
              .formatted(
                  LABEL_WIDTH,
                  TOP + ROW_HEIGHT * i,
                  Markup.escape(bar.label),
                  length,
                  bar.strong ? "#2a6f97" : "#b0b7bd",
                  length + 6,
                  Cell.number(bar.value).shown()));
    }
    return svg.append("</svg>\n").toString();
  }
}
