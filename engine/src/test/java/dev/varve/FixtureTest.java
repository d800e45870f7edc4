package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.api.Entry;
import dev.varve.api.FilterPolicy;
import dev.varve.api.Snapshot;
import dev.varve.base.Printable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A store of each format version, as bytes in the repository. Every later Varve must open it whole.
 */
class FixtureTest {
  /**
   * Two levels, each kind of filter, a snapshot's old versions, tombstones, keyspaces, range
   * deletions, far deadlines and a live log.
   */
  private static Model history(Rig rig) {
    Model model = new Model();
    Random random = new Random(1);
    RandomWrites writes =
        new RandomWrites(
            model,
            random,
            () -> Rig.key(random.nextInt(150)),
            () -> Arrays.copyOf(Rig.value(random.nextInt()), random.nextInt(120)),
            Integer.MAX_VALUE);
    BiConsumer<Varve, Integer> write =
        (db, count) -> IntStream.range(0, count).forEach(i -> writes.next().accept(db));
    try (Varve db = rig.open(SmallStore.settings().filter(FilterPolicy.ribbon(10)))) {
      write.accept(db, 150);
      db.compact();
    }
    try (Varve db = rig.open(SmallStore.settings().filter(FilterPolicy.none()))) {
      write.accept(db, 20);
    }
    Varve db = rig.open(SmallStore.settings());
    try (Snapshot snapshot = db.snapshot()) {
      write.accept(db, 80);
      db.flush();
      assertThat(Rig.entries(snapshot)).isNotEqualTo(model.entries());
    }
    write.accept(db, 40);
    return model;
  }

  /** Writes the fixture of a new format version, with its contents as text, into a directory. */
  public static void main(String[] args) throws IOException {
    Rig rig = new Rig();
    Model model = history(rig);
    Path target = Files.createDirectories(Path.of(args[0]));
    for (Path file : rig.files("")) {
      Files.write(target.resolve(file.getFileName()), rig.disk.contents(file));
    }
    Files.write(target.resolve("expected.txt"), asText(model.everything()));
  }

  private static List<String> asText(Map<String, List<Entry>> keyspaces) {
    List<String> lines = new ArrayList<>();
    new TreeMap<>(keyspaces)
        .forEach(
            (name, entries) -> {
              lines.add("[" + name + "]");
              entries.forEach(
                  entry ->
                      lines.add(
                          Printable.of(entry.key())
                              + " "
                              + HexFormat.of().formatHex(entry.value())));
            });
    return lines;
  }

  @ParameterizedTest
  @ValueSource(strings = {"format-1"})
  void opensWhole(String fixture, @TempDir Path dir) throws IOException {
    for (File file : Path.of("src/test/fixtures", fixture).toFile().listFiles()) {
      Files.copy(file.toPath(), dir.resolve(file.getName()));
    }
    assertThat(dir).isDirectoryContaining("glob:**.log").isDirectoryContaining("glob:**.sst");
    try (Varve db = SmallStore.settings().open(dir)) {
      db.verify();
      assertThat(db.stats().droppedLogBytes()).isZero();
      List<Entry> entries = Rig.entries(db);
      assertThat(asText(Rig.everything(db)))
          .isEqualTo(Files.readAllLines(dir.resolve("expected.txt")));
      assertThat(entries)
          .allSatisfy(entry -> assertThat(db.get(entry.key())).isEqualTo(entry.value()));
      db.compact();
      assertThat(Rig.entries(db)).isEqualTo(entries);
    }
  }
}
