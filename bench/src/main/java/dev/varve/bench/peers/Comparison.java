package dev.varve.bench.peers;

import static java.util.Objects.requireNonNull;

import dev.varve.bench.data.Dataset;
import dev.varve.bench.harness.Measurement;
import dev.varve.bench.report.BarChart;
import dev.varve.bench.report.Cell;
import dev.varve.bench.report.Grid;
import dev.varve.bench.report.Report;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** The figures of one run by row and engine, and how Varve stands against the better RocksDB. */
final class Comparison {
  /** Rows in these units are costs, so a ratio says who is ahead. */
  private static final Set<String> COSTS = Set.of("ns", "MiB", "bytes");

  private record Row(String name, String unit) {}

  private final Set<Peer> peers;
  private final Map<Row, Map<Peer, Measurement>> rows = new LinkedHashMap<>();

  Comparison(Set<Peer> peers) {
    this.peers = peers;
  }

  void add(String row, String unit, Peer peer, Measurement figure) {
    rows.computeIfAbsent(new Row(row, unit), unused -> new EnumMap<>(Peer.class)).put(peer, figure);
  }

  Report report(Dataset data) {
    List<String> columns = new ArrayList<>(List.of("work", "unit"));
    peers.forEach(peer -> columns.add(peer.label()));
    columns.add("best RocksDB / Varve");
    Grid grid = new Grid(columns);
    BarChart chart = new BarChart("Times as fast as the better RocksDB set-up (1 is level)");
    rows.forEach(
        (row, figures) -> {
          List<Cell> cells = new ArrayList<>(List.of(Cell.text(row.name), Cell.text(row.unit)));
          peers.forEach(
              peer -> cells.add(Cell.of(figures.getOrDefault(peer, Measurement.of(Double.NaN)))));
          double ratio =
              COSTS.contains(row.unit)
                  ? bestRocks(figures) / requireNonNull(figures.get(Peer.VARVE)).score()
                  : Double.NaN;
          cells.add(Cell.number(ratio));
          grid.add(cells);
          if (row.unit.equals("ns") && !Double.isNaN(ratio)) {
            chart.add(row.name, ratio, true);
          }
        });
    return new Report(
        "Varve beside RocksDB and LMDB",
        List.of(
            data + ", loaded in random order.",
            "RocksDB point: optimizeForPointLookup, LZ4, and a block cache that holds all the data.",
            "RocksDB mmap: Bloom filters of 10 bits per key, mapped reads, no compression.",
            "Each load follows a shorter, untimed one in the same JVM, and ends with a flush.",
            "In the last column, more than 1 means that Varve is ahead."),
        grid,
        List.of(chart));
  }

  private static double bestRocks(Map<Peer, Measurement> figures) {
    return Stream.of(Peer.ROCKS_POINT, Peer.ROCKS_MMAP)
        .map(figures::get)
        .filter(Objects::nonNull)
        .mapToDouble(Measurement::score)
        .min()
        .orElse(Double.NaN);
  }
}
