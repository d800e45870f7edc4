package dev.varve.bench.report;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Everything that one command measured.
 *
 * @param method sentences that say what was measured, and how to read it
 */
public record Report(String title, List<String> method, Grid grid, List<? extends Chart> charts) {
  List<? extends Chart> drawn() {
    return charts.stream().filter(chart -> !chart.isEmpty()).toList();
  }

  String toHtml(List<String> facts, Map<String, String> origin) {
    return """
        <!doctype html>
        <html lang="en">
        <meta charset="utf-8">
        <meta name="viewport" content="width=device-width">
        <title>%1$s</title>
        <style>
        body { font: 15px/1.5 sans-serif; margin: 2em auto; padding: 0 1em; max-width: 78em; color: #222 }
        table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: 1.5em 0 }
        th, td { padding: .2em .5em; text-align: right; border-bottom: 1px solid #ddd }
        td { white-space: nowrap }
        .text { text-align: left }
        svg { max-width: 100%%; height: auto; display: block; margin: 1.5em 0 }
        </style>
        <h1>%1$s</h1>
        %4$s
        %3$s
        <ul>%2$s</ul>
        </html>
        """
        .formatted(
            Markup.escape(title),
            facts.stream()
                .map(fact -> "<li>" + Markup.escape(fact))
                .collect(Collectors.joining("\n")),
            grid.toHtml(),
            drawn().stream().map(chart -> chart.toSvg(origin)).collect(Collectors.joining()));
  }
}
