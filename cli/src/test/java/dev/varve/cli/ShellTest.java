package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.varve.Varve;
import dev.varve.api.Verdict;
import dev.varve.api.WriteBatch;
import dev.varve.base.StoredKey;
import dev.varve.cli.experiment.KeyAxis;
import dev.varve.cli.experiment.KeyGenerator;
import dev.varve.cli.experiment.TracedLookup;
import dev.varve.cli.store.OpenStore;
import dev.varve.cli.store.ScratchStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ShellTest {
  @TempDir Path temp;

  private Path script(String text) throws IOException {
    return Files.writeString(temp.resolve("script.varve"), text);
  }

  @Test
  void wordsAreTakenAsTyped() throws IOException {
    Path script =
        script(
            "\uFEFF# it's a comment\r\n\r\n  put \"a b\"  'say \"hi\"'  \r\nput C:\\new !! \r\nput e ''\r\nput @x #1\r\nget nothing\r\nexit\r\nput late 1\r\n");
    Result.of("shell", temp.resolve("data"), "--script", script).ok();
    assertThat(Contents.asText(temp.resolve("data")))
        .isEqualTo(Map.of("a b", "say \"hi\"", "C:\\new", "!!", "e", "", "@x", "#1"));
  }

  @Test
  void aSeedChoosesTheKeysOfThisFillAndOfLaterOnes() throws IOException {
    String seeded = keysAfter("fill 20 --seed 7");
    assertThat(seeded)
        .hasLineCount(20)
        .isNotEqualTo(keysAfter("fill 20"))
        .isNotEqualTo(keysAfter("fill 20 --seed 8"));
    assertThat(keysAfter("fill 10 --seed 7\nfill 5\nfill 5 --seed 7")).isEqualTo(seeded);
    assertThat(keysAfter("fill 20 --seed 7\nfill 20 --delete")).isEmpty();
  }

  private String keysAfter(String commands) throws IOException {
    return Result.of("shell", "--script", script(commands + "\nscan\n")).ok();
  }

  @Test
  void anOptionDoesNotLingerIntoTheNextLine() throws IOException {
    assertThat(
            Result.of(
                    "shell",
                    "--script",
                    script("put 61 62 --hex -k other\nput 61 62\nscan --json\nscan\n"))
                .ok())
        .isEqualTo("{\"key\":\"61\",\"value\":\"62\"}\n61\t62\n");
  }

  @ParameterizedTest
  @CsvSource({"frob, frob", "put a don't, quote", "crash, scratch", "put a, VALUE"})
  void aScriptStopsAtItsFirstError(String line, String cause) throws IOException {
    Result.of("shell", temp.resolve("data"), "--script", script("put a 1\n" + line + "\nput b 2\n"))
        .assertRefused(cause, "line 2");
    assertThat(Contents.asText(temp.resolve("data"))).containsOnlyKeys("a");
  }

  @Test
  void aShellThatOnlyReadsChangesNothing() throws Exception {
    Path data = temp.resolve("data");
    Result.of("shell", data, "--script", script("fill 500\nflush\nfill 100 --again\n")).ok();
    assertThat(Contents.asText(data)).hasSize(500).containsEntry(KeyGenerator.key(0), "v501");
    Map<String, String> before = Contents.ofFiles(data);
    assertThat(Child.run(Child.of("128m", "shell", data), "tree\ncompare\ninspect MANIFEST\n").ok())
        .contains("500 keys", "absent keys", "adds L0 000002.sst", "adds L0 000004.sst");
    assertThat(Contents.ofFiles(data)).isEqualTo(before);
  }

  @Test
  void rangeTombstonesAreCountedWhereTheyLie() throws IOException {
    Path script = script("put a 1\nflush\ndelete a --prefix\ntree\nflush\ntree\nstats\n");
    assertThat(Result.transcript("shell", "--script", script))
        .containsSubsequence(
            "memtable: 0 entries, and range tombstones",
            "into 000004.sst in L0 (0 entries, 1 range tombstone)",
            "000004.sst, 0 keys, 1 range tombstone",
            "1 in tables (0 tombstones, 1 range tombstone)");
  }

  @Test
  void aMoveNamesBothLevels() throws IOException {
    String puts =
        IntStream.range(0, 600)
            .mapToObj(i -> "put %05d %s\n".formatted(i, KeyGenerator.key(i)))
            .collect(Collectors.joining());
    assertThat(Result.transcript("shell", "--script", script(puts + "step --all\n")))
        .containsPattern("moved .* in L0 \\(\\d+ entries\\) to L6 with no rewrite");
  }

  @Test
  void crashesAndNewFiltersLoseNothing() throws IOException {
    String work = "fill 900\nstep --all\ndelete b --prefix\nfill 200 --again\nput k v -k other\n";
    String expected = Result.of("shell", "--script", script(work + "export\n")).ok();
    assertThat(expected)
        .hasLineCount(
            (int)
                    IntStream.range(0, 900)
                        .filter(i -> i < 200 || !KeyGenerator.key(i).startsWith("b"))
                        .count()
                + 1);
    for (String upset :
        List.of(
            "crash", "crash --torn torn", "refilter 0", "refilter 3\ncrash\ncrash\nstep --all")) {
      assertThat(Result.of("shell", "--script", script(work + upset + "\nverify\nexport\n")).ok())
          .endsWith(expected)
          .doesNotContain("\"torn\"");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theBitsThatAreShownDecideAsTheFilterDid(boolean ribbon) {
    try (ScratchStore scratch = new ScratchStore(256 << 10)) {
      new KeyGenerator().fill(scratch, "other", KeyGenerator.Mode.NEW, 9000, new AtomicLong());
      scratch.refilter(ribbon ? 9 : 12, ribbon, false, false);
      Set<Verdict> seen = EnumSet.noneOf(Verdict.class);
      Set<Integer> partitions = new HashSet<>();
      for (int i = 8000; i < 11_000; i++) {
        for (TracedLookup.TracedStep traced :
            TracedLookup.of(
                    scratch.open(),
                    scratch.open().existing("other"),
                    KeyGenerator.key(i).getBytes(UTF_8),
                    true)
                .steps()) {
          traced
              .probe()
              .ifPresent(
                  probe -> {
                    assertThat(probe.saysMaybe())
                        .isEqualTo(traced.step().verdict() != Verdict.FILTERED);
                    seen.add(traced.step().verdict());
                    partitions.add(probe.partition());
                  });
        }
      }
      assertThat(seen)
          .containsExactlyInAnyOrder(Verdict.FILTERED, Verdict.FALSE_POSITIVE, Verdict.FOUND);
      assertThat(partitions).hasSizeGreaterThan(1);
    }
  }

  @Test
  void theAxisPlacesAKeyByItsRank() {
    try (Varve db = Varve.open(temp)) {
      WriteBatch batch = new WriteBatch().put("z".getBytes(UTF_8), new byte[0]);
      IntStream.range(0, 20_000)
          .forEach(i -> batch.put("a/%08d".formatted(i).getBytes(UTF_8), new byte[8]));
      db.write(batch);
      db.flush();
      assertThat(
              new KeyAxis(new OpenStore(db).inspector())
                  .position(StoredKey.of(0, "a/00005000".getBytes(UTF_8))))
          .isCloseTo(0.25, within(0.02));
    }
  }
}
