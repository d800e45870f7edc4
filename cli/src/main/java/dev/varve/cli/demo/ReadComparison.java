package dev.varve.cli.demo;

import dev.varve.Varve;
import dev.varve.api.Stats;
import dev.varve.api.StoreReader;
import dev.varve.api.TableInfo;
import dev.varve.util.Printable;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Times the same gets with and without filters, checks every answer, and prints the table. */
final class ReadComparison {
  private static final int WARM_UP_GETS = 100_000;
  private static final String ROW = "  %-8s %-8s %9s %8s %12s %10s %10s%n";

  private final Varve db;
  private final PrintWriter out;

  ReadComparison(Varve db, PrintWriter out) {
    this.db = db;
    this.out = out;
  }

  void print(List<byte[]> present, List<byte[]> absent) {
    out.println("Point reads, each answer checked:");
    out.printf("%71s%n", "false-positive rate");
    out.printf(ROW, "keys", "filters", "gets", "ns/get", "blocks/get", "measured", "predicted");
    if (!present.isEmpty()) {
      row(present, true, true);
      row(present, true, false);
    }
    if (absent.isEmpty()) {
      out.printf("%nNo probe is absent, and absent keys are where filters save most.%n");
      return;
    }
    long with = row(absent, false, true).blocksRead();
    long without = row(absent, false, false).blocksRead();
    if (without == 0) {
      out.printf(
          "%nThe absent keys lie outside every table's key range, so no filter was asked.%n");
    } else {
      String ratio =
          with == 0
              ? ""
              : String.format(Locale.ROOT, ", %.0f times fewer", (double) without / with);
      out.printf(
          Locale.ROOT,
          "%nOn absent keys, filters cut the blocks read from %,d to %,d%s.%n",
          without,
          with,
          ratio);
    }
  }

  private Stats row(List<byte[]> keys, boolean present, boolean filters) {
    StoreReader reader = filters ? db : db.withoutFilters();
    for (int done = 0; done < WARM_UP_GETS; done += keys.size()) {
      getAll(reader, keys.subList(0, Math.min(keys.size(), WARM_UP_GETS)), present);
    }
    Stats before = db.stats();
    long start = System.nanoTime();
    getAll(reader, keys, present);
    long nanos = System.nanoTime() - start;
    Stats work = db.stats().minus(before);

    boolean asked = work.filterSkips() + work.falsePositives() > 0;
    double predicted =
        db.tables().stream().mapToDouble(TableInfo::predictedRate).average().orElseThrow();
    out.printf(
        ROW,
        present ? "present" : "absent",
        filters ? "on" : "off",
        String.format(Locale.ROOT, "%,d", keys.size()),
        String.format(Locale.ROOT, "%,d", nanos / keys.size()),
        String.format(Locale.ROOT, "%.3f", (double) work.blocksRead() / keys.size()),
        asked ? Printable.percent(work.falsePositiveRate()) : "-",
        asked ? Printable.percent(predicted) : "-");
    return work;
  }

  private static void getAll(StoreReader reader, List<byte[]> keys, boolean present) {
    for (byte[] key : keys) {
      if (!Arrays.equals(reader.get(key), present ? DemoKeys.valueOf(key) : null)) {
        throw new IllegalStateException("a wrong answer for " + Printable.quoted(key));
      }
    }
  }
}
