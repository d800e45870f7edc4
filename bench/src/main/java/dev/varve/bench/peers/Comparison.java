package dev.varve.bench.peers;

import dev.varve.bench.harness.Measurement;
import dev.varve.bench.report.BarChart;
import dev.varve.bench.report.Cell;
import dev.varve.bench.report.Grid;
import dev.varve.bench.report.Report;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The figures of one run by row and engine, and how Varve stands against the best RocksDB. */
final class Comparison {
  /** Rows in these units are costs, so a ratio says who is ahead. */
  private static final Set<String> COSTS = Set.of("ns", "ms", "MiB", "bytes");

  private record Row(String name, String unit) {}

  private final Map<Row, Map<Peer, Measurement>> rows = new LinkedHashMap<>();

  void add(String row, String unit, Peer peer, Measurement figure) {
    rows.computeIfAbsent(new Row(row, unit), unused -> new EnumMap<>(Peer.class)).put(peer, figure);
  }

  /** The RocksDB set-up with the lowest score. */
  private static Optional<Peer> bestRocks(Map<Peer, Measurement> figures) {
    return figures.entrySet().stream()
        .filter(figure -> figure.getKey().isRocks())
        .min(Comparator.comparingDouble(figure -> figure.getValue().score()))
        .map(Map.Entry::getKey);
  }

  Report report(List<String> method) {
    List<Peer> peers =
        rows.values().stream()
            .flatMap(figures -> figures.keySet().stream())
            .distinct()
            .sorted()
            .toList();
    List<String> columns = new ArrayList<>(List.of("work", "unit", "best RocksDB / Varve"));
    peers.forEach(peer -> columns.add(peer.label()));
    Grid grid = new Grid(columns);
    BarChart chart = BarChart.ofTimes("peers", "Nanoseconds, beside the best RocksDB set-up");
    Measurement none = Measurement.of(Double.NaN);
    rows.forEach(
        (row, figures) -> {
          Measurement ratio =
              bestRocks(figures)
                  .filter(best -> COSTS.contains(row.unit))
                  .map(
                      best ->
                          figures
                              .getOrDefault(best, none)
                              .over(figures.getOrDefault(Peer.VARVE, none)))
                  .orElse(none);
          List<Cell> cells =
              new ArrayList<>(List.of(Cell.text(row.name), Cell.text(row.unit), Cell.of(ratio)));
          peers.forEach(peer -> cells.add(Cell.of(figures.getOrDefault(peer, none))));
          grid.add(cells);
          if (row.unit.equals("ns") && !Double.isNaN(ratio.score())) {
            Peer best = bestRocks(figures).orElseThrow();
            chart.add(row.name, best.label(), figures.getOrDefault(best, none), true);
            chart.add(row.name, Peer.VARVE.label(), figures.getOrDefault(Peer.VARVE, none), false);
          }
        });
    List<String> facts = new ArrayList<>(method);
    peers.forEach(peer -> facts.add(peer.describe()));
    facts.add(
        "A ratio of more than 1 means that Varve is ahead. Each row takes the set-up that is best in it.");
    return new Report("Varve beside RocksDB, LMDB and MVStore", facts, grid, List.of(chart));
  }
}
