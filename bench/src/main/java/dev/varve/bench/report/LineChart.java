package dev.varve.bench.report;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Measured points with error bars, and dashed curves to read them against. The y axis is
 * logarithmic.
 */
public final class LineChart extends Chart {
  private static final int LEFT = 70;
  private static final int PLOT_WIDTH = 560;
  private static final int PLOT_HEIGHT = 340;
  private static final int LEGEND_LEFT = LEFT + PLOT_WIDTH + 16;

  /** Okabe and Ito's, which the colour-blind can tell apart. */
  private static final List<String> COLORS =
      List.of("#0072b2", "#009e73", "#d55e00", "#cc79a7", "#e69f00");

  /** A circle, a square, a triangle, a diamond, and a triangle on its tip. */
  private static final List<String> SHAPES =
      List.of(
          "M-4 0a4 4 0 0 0 8 0a4 4 0 0 0-8 0",
          "M-4-4h8v8h-8z",
          "M0-5l5 9h-10z",
          "M0-6l5 6l-5 6l-5-6z",
          "M0 5l5-9h-10z");

  private record Point(double x, double y, double low, double high) {}

  private final String xLabel;
  private final String yLabel;
  private final Map<String, List<Point>> series = new LinkedHashMap<>();
  private final Map<String, DoubleUnaryOperator> curves = new LinkedHashMap<>();

  // The axes. Those of y are powers of ten.
  private double xFrom;
  private double xTo;
  private double yFrom;
  private double yTo;

  public LineChart(String name, String title, String xLabel, String yLabel) {
    super(name, title);
    this.yLabel = yLabel;
    this.xLabel = xLabel;
  }

  /** A count of 0 has no place on the axis, so only its error bar shows. */
  public void add(String name, double x, double y, double low, double high) {
    series.computeIfAbsent(name, unused -> new ArrayList<>()).add(new Point(x, y, low, high));
  }

  /** A falling curve. The first of each name counts. */
  public void addCurve(String name, DoubleUnaryOperator curve) {
    curves.putIfAbsent(name, curve);
  }

  @Override
  boolean isEmpty() {
    return series.isEmpty();
  }

  @Override
  int draw(StringBuilder svg) {
    drawAxes(svg);
    int row = 0;
    for (Map.Entry<String, List<Point>> each : series.entrySet()) {
      String color = COLORS.get(row % COLORS.size());
      List<Point> counted =
          each.getValue().stream()
              .filter(point -> point.y > 0)
              .sorted(Comparator.comparingDouble(Point::x))
              .toList();
      svg.append(
          line(
              color,
              SOLID,
              counted.stream()
                  .flatMapToDouble(point -> DoubleStream.of(x(point.x), y(point.y)))
                  .toArray()));
      int shape = row;
      counted.forEach(point -> svg.append(marker(shape, x(point.x), y(point.y), color)));
      for (Point point : each.getValue()) {
        double at = x(point.x);
        svg.append(
            line(
                color,
                SOLID,
                at - 4,
                y(point.low),
                at + 4,
                y(point.low),
                at,
                y(point.low),
                at,
                y(point.high),
                at - 4,
                y(point.high),
                at + 4,
                y(point.high)));
      }
      svg.append(marker(row, LEGEND_LEFT + 12, legendY(row), color));
      svg.append(legend(row++, each.getKey(), color, SOLID));
    }
    for (Map.Entry<String, DoubleUnaryOperator> curve : curves.entrySet()) {
      String dashes = row == series.size() ? "7 4" : "2 3";
      svg.append(
          line(
              "#000",
              dashes,
              IntStream.rangeClosed(0, 20)
                  .mapToDouble(i -> xFrom + (xTo - xFrom) * i / 20)
                  .flatMap(at -> DoubleStream.of(x(at), y(curve.getValue().applyAsDouble(at))))
                  .toArray()));
      svg.append(legend(row++, curve.getKey(), "#000", dashes));
    }
    return PLOT_HEIGHT + 50;
  }

  private void drawAxes(StringBuilder svg) {
    List<Point> points = series.values().stream().flatMap(List::stream).toList();
    DoubleSummaryStatistics xs = points.stream().mapToDouble(Point::x).summaryStatistics();
    xFrom = Math.max(0, Math.rint(xs.getMin()) - 1);
    xTo = Math.rint(xs.getMax()) + 1;
    DoubleSummaryStatistics ys =
        DoubleStream.concat(
                points.stream().flatMapToDouble(point -> DoubleStream.of(point.low, point.high)),
                curves.values().stream()
                    .flatMapToDouble(curve -> DoubleStream.of(xFrom, xTo).map(curve)))
            .filter(y -> y > 0)
            .map(Math::log10)
            .summaryStatistics();
    yFrom = Math.floor(ys.getMin());
    yTo = Math.max(yFrom + 1, Math.ceil(ys.getMax()));
    for (int power = (int) yFrom; power <= yTo; power++) {
      double at = y(Math.pow(10, power));
      svg.append(line("#ddd", SOLID, LEFT, at, LEFT + PLOT_WIDTH, at));
      svg.append(
          text(
              LEFT - 8,
              at + 4,
              "end",
              "#000",
              power < -4 ? "1e" + power : BigDecimal.ONE.scaleByPowerOfTen(power).toPlainString()));
    }
    for (int tick = (int) xFrom; tick <= xTo; tick += 1 + (int) (xTo - xFrom) / 20) {
      svg.append(text(x(tick), PLOT_HEIGHT + 18, "middle", "#000", String.valueOf(tick)));
    }
    svg.append(text(LEFT + PLOT_WIDTH / 2.0, PLOT_HEIGHT + 38, "middle", "#000", xLabel));
    svg.append("<g transform=\"rotate(-90)\">")
        .append(text(-PLOT_HEIGHT / 2.0, 14, "middle", "#000", yLabel))
        .append("</g>\n");
  }

  /** Each series has a shape of its own, so that a print in grey still tells them apart. */
  private static String marker(int series, double x, double y, String color) {
    return "<path transform=\"translate(%s %s)\" d=\"%s\" fill=\"%s\" stroke=\"%s\"/>\n"
        .formatted(
            Math.round(x),
            Math.round(y),
            SHAPES.get(series % SHAPES.size()),
            series % 2 == 0 ? color : "#fff",
            color);
  }

  private static int legendY(int row) {
    return 10 + 22 * row;
  }

  private static String legend(int row, String name, String color, String dashes) {
    int y = legendY(row);
    return line(color, dashes, LEGEND_LEFT, y, LEGEND_LEFT + 24, y)
        + text(LEGEND_LEFT + 30, y + 4, "start", "#000", name);
  }

  private double x(double value) {
    return LEFT + PLOT_WIDTH * (value - xFrom) / (xTo - xFrom);
  }

  private double y(double value) {
    return PLOT_HEIGHT * (yTo - Math.max(yFrom, Math.log10(value))) / (yTo - yFrom);
  }
}
