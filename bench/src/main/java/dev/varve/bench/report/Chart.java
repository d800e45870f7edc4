package dev.varve.bench.report;

import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;

/** A picture of results, as SVG that needs nothing else. */
public abstract sealed class Chart permits BarChart, LineChart {
  static final int WIDTH = 900;
  static final String SOLID = "";
  private static final int TOP = 40;

  final String fileName;
  final String figureName;
  private final String title;

  Chart(String name, String title) {
    this.fileName = name + ".svg";
    this.figureName = name + "-figure.svg";
    this.title = title;
  }

  abstract boolean isEmpty();

  /** Appends the picture below the title, and returns its height. */
  abstract int draw(StringBuilder svg);

  static String text(double x, double y, String anchor, String color, String words) {
    return "<text x=\"%s\" y=\"%s\" text-anchor=\"%s\" fill=\"%s\">%s</text>\n"
        .formatted(Math.round(x), Math.round(y), anchor, color, Markup.escape(words));
  }

  /** A line through points that are given as x, y, x, y and so on. */
  static String line(String color, String dashes, double... points) {
    return "<polyline points=\"%s\" fill=\"none\" stroke=\"%s\"%s/>\n"
        .formatted(
            Arrays.stream(points)
                .mapToObj(number -> String.valueOf(Math.round(number * 10) / 10.0))
                .collect(Collectors.joining(" ")),
            color,
            dashes.isEmpty() ? "" : " stroke-dasharray=\"" + dashes + "\"");
  }

  /** With no title and no foot, for a paper that gives it a caption. */
  final String toFigure() {
    StringBuilder body = new StringBuilder();
    int height = 12 + draw(body);
    return """
        <svg xmlns="http://www.w3.org/2000/svg" width="%1$s" height="%2$s" viewBox="0 0 %1$s %2$s" \
        font-family="sans-serif" font-size="13" role="img" aria-label="%3$s">
        <g transform="translate(0 12)">
        %4$s</g>
        </svg>
        """
        .formatted(WIDTH, height, Markup.escape(title), body);
  }

  /** It names its origin at the foot, since it will be used without its report. */
  final String toSvg(Map<String, String> origin) {
    StringBuilder body = new StringBuilder();
    int height = TOP + draw(body) + 44;
    return """
        <svg xmlns="http://www.w3.org/2000/svg" width="%1$s" height="%2$s" viewBox="0 0 %1$s %2$s" \
        font-family="sans-serif" font-size="13" role="img" aria-label="%3$s">
        <rect width="100%%" height="100%%" fill="#fff"/>
        <text x="8" y="22" font-size="15" font-weight="bold">%3$s</text>
        <g transform="translate(0 %4$s)">
        %5$s</g>
        <g font-size="11">%6$s%7$s</g>
        </svg>
        """
        .formatted(
            WIDTH,
            height,
            Markup.escape(title),
            TOP,
            body,
            text(
                8,
                height - 22,
                "start",
                "#555",
                "Error bars are 95% confidence intervals. Varve "
                    + origin.get("Varve version")
                    + ", commit "
                    + origin.get("Commit")
                    + "."),
            text(
                8, height - 8, "start", "#555", origin.get("Hardware") + "; " + origin.get("JDK")));
  }
}
