package dev.varve.bench.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.base.Printable;
import dev.varve.cli.io.UserError;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Model.CommandSpec;

/**
 * Everything that one command measured.
 *
 * @param method sentences that say what was measured, and how to read it
 */
public record Report(String title, List<String> method, Grid grid, List<BarChart> charts) {
  /** Prints the table, and writes {@code name}.csv and {@code name}.html. */
  public void publish(Path directory, String name, CommandSpec command) {
    List<String> facts = new ArrayList<>(method);
    facts.add("± is half of the 95% confidence interval.");
    facts.add("Hardware: " + Machine.hardware());
    facts.add("JDK: " + Machine.jdk());
    List<String> arguments = command.root().commandLine().getParseResult().originalArgs();
    facts.add("Command: varve bench " + Printable.of(String.join(" ", arguments).getBytes(UTF_8)));
    command.commandLine().getOut().printf("%s%n%s%n", grid.toText(), String.join("\n", facts));

    Path csv = directory.resolve(name + ".csv");
    Path html = directory.resolve(name + ".html");
    try {
      Files.writeString(csv, grid.toCsv());
      Files.writeString(html, toHtml(facts));
    } catch (IOException e) {
      throw new UserError("cannot write the report: " + e);
    }
    command.commandLine().getErr().printf("Wrote %s and %s%n", csv, html);
  }

  private String toHtml(List<String> facts) {
    return """
        <!doctype html>
        <html lang="en">
        <meta charset="utf-8">
        <meta name="viewport" content="width=device-width">
        <title>%1$s</title>
        <style>
        body { font: 15px/1.5 sans-serif; margin: 2em auto; padding: 0 1em; max-width: 78em; color: #222 }
        table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: 1.5em 0 }
        th, td { padding: .2em .7em; text-align: right; border-bottom: 1px solid #ddd }
        td { white-space: nowrap }
        .text { text-align: left }
        svg { max-width: 100%%; height: auto; display: block; margin: 1.5em 0 }
        </style>
        <h1>%1$s</h1>
        <ul>%2$s</ul>
        %3$s
        %4$s
        </html>
        """
        .formatted(
            Markup.escape(title),
            facts.stream()
                .map(fact -> "<li>" + Markup.escape(fact))
                .collect(Collectors.joining("\n")),
            grid.toHtml(),
            charts.stream()
                .filter(chart -> !chart.isEmpty())
                .map(BarChart::toSvg)
                .collect(Collectors.joining()));
  }
}
