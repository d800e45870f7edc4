package dev.varve.bench.ycsb;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.bench.harness.Stores;
import dev.varve.cli.io.ScratchDirectory;
import dev.varve.cli.io.UserError;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Starts the stock YCSB client, whose jar lacks the files of its core workloads. */
@Command(
    name = "ycsb",
    description =
        "Run YCSB's core workloads with its data-integrity check on, each on a freshly loaded store.",
    sortOptions = false,
    footer = {
      "%nExamples:",
      "  varve bench ycsb",
      "  varve bench ycsb a e --records 1000000 --threads 2"
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class YcsbCommand implements Runnable {
  enum Workload {
    A("readproportion=0.5 updateproportion=0.5 requestdistribution=zipfian"),
    B("readproportion=0.95 updateproportion=0.05 requestdistribution=zipfian"),
    C("readproportion=1 updateproportion=0 requestdistribution=zipfian"),
    D("readproportion=0.95 updateproportion=0 insertproportion=0.05 requestdistribution=latest"),
    E(
        "readproportion=0 updateproportion=0 scanproportion=0.95 insertproportion=0.05 maxscanlength=100 requestdistribution=zipfian"),
    F(
        "readproportion=0.5 updateproportion=0 readmodifywriteproportion=0.5 requestdistribution=zipfian");

    private final String properties;

    Workload(String properties) {
      this.properties = properties;
    }
  }

  @Spec private CommandSpec spec;

  @Parameters(paramLabel = "WORKLOAD", description = "From a to f. Default: all.")
  private @Nullable List<Workload> workloads;

  @Option(names = "--records", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
  private int records = 100_000;

  @Option(names = "--operations", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
  private int operations = 200_000;

  @Option(names = "--threads", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
  private int threads = 1;

  @Override
  public void run() {
    UserError.check(
        records > 0 && operations > 0 && threads > 0,
        "--records, --operations and --threads must be positive");
    try (ScratchDirectory scratch = new ScratchDirectory()) {
      Path loaded = scratch.path().resolve("loaded");
      client("load", "-load", loaded, Workload.A);
      for (Workload workload : workloads != null ? workloads : List.of(Workload.values())) {
        Path store = scratch.path().resolve("store");
        Stores.copy(loaded, store);
        client("workload " + workload, "-t", store, workload);
        ScratchDirectory.deleteTree(store);
      }
    }
  }

  private void client(String name, String phase, Path store, Workload workload) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of(
            "--enable-native-access=ALL-UNNAMED",
            "-cp",
            System.getProperty("java.class.path"),
            "site.ycsb.Client"));
    command.addAll(
        List.of(phase, "-db", VarveClient.class.getName(), "-threads", Integer.toString(threads)));
    Stream.concat(
            Stream.of(
                "workload=site.ycsb.workloads.CoreWorkload",
                "dataintegrity=true",
                "varve.dir=" + store,
                "recordcount=" + records,
                "operationcount=" + operations),
            Stream.of(workload.properties.split(" ")))
        .forEach(property -> command.addAll(List.of("-p", property)));

    String output = outputOf(command);
    Matcher throughput = Pattern.compile("Throughput\\(ops/sec\\), (\\S+)").matcher(output);
    List<String> results =
        output
            .lines()
            .filter(line -> line.contains("Return="))
            .map(line -> line.replaceAll("[\\[\\],]|Return=", ""))
            .toList();
    UserError.check(
        throughput.find()
            && !results.isEmpty()
            && results.stream().allMatch(line -> line.contains(" OK "))
            && !output.contains("Exception"),
        name + " failed:\n" + output);
    spec.commandLine()
        .getOut()
        .printf(
            Locale.ROOT,
            "%-10s %,9.0f operations/s   %s%n",
            name,
            Double.parseDouble(throughput.group(1)),
            String.join(", ", results));
  }

  private static String outputOf(List<String> command) {
    try (InputStream output =
        new ProcessBuilder(command).redirectErrorStream(true).start().getInputStream()) {
      return new String(output.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UserError("cannot run YCSB: " + e);
    }
  }
}
