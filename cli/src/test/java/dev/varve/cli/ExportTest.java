package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Varve;
import dev.varve.api.Durability;
import dev.varve.api.Entry;
import dev.varve.cli.io.ScratchDirectory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExportTest {
  private static final List<String> AWKWARD =
      List.of(
          "",
          " ",
          "key",
          "value",
          "key_escaped",
          "value_escaped",
          "=1+1",
          "-5",
          "@x",
          ";",
          ",",
          "\"",
          "\n",
          "\r",
          "\t",
          "\\",
          "\\x00",
          "\\&",
          "0x",
          "é",
          "\uFEFF",
          "\u3000",
          "😀",
          "#",
          "a",
          "{");

  @Provide
  Arbitrary<List<Entry>> entries() {
    Arbitrary<byte[]> text =
        Arbitraries.of(AWKWARD)
            .list()
            .ofMaxSize(3)
            .map(parts -> String.join("", parts).getBytes(UTF_8));
    Arbitrary<byte[]> bytes =
        Arbitraries.frequencyOf(
            Tuple.of(9, text), Tuple.of(1, Arbitraries.bytes().array(byte[].class).ofMaxSize(5)));
    return Combinators.combine(bytes, bytes).as(Entry::new).list().ofMaxSize(4);
  }

  @Property(tries = 200, seed = "1")
  void anExportLoadsBackToTheSameBytes(
      @ForAll("entries") List<Entry> entries, @ForAll @IntRange(max = 5) int choice) {
    try (ScratchDirectory temp = new ScratchDirectory()) {
      Path data = temp.path().resolve("data");
      try (Varve db = Varve.builder().durability(Durability.UNLOGGED).open(data)) {
        entries.forEach(entry -> db.put(entry.key(), entry.value()));
      }
      Path file =
          temp.path()
              .resolve(
                  List.of("a.csv", "a.csv", "a.tsv", "a.jsonl", "a.csv", "a.jsonl").get(choice));
      Result.of("export", data, file, "--hex=" + (choice > 3)).ok();
      Result.of("load", temp.path().resolve("copy"), file).ok();
      assertThat(Contents.exactly(temp.path().resolve("copy"))).isEqualTo(Contents.exactly(data));
    }
  }

  @Test
  void jsonLinesKeepsKeyspacesAndDeadlines(@TempDir Path temp) {
    Path data = temp.resolve("data");
    try (Varve db = Varve.open(data)) {
      db.put(new byte[] {-1}, new byte[] {0}, Duration.ofDays(3));
      db.put(new byte[] {1}, new byte[0], Duration.ofSeconds(Long.MAX_VALUE));
      db.keyspace("é").put(new byte[0], new byte[] {'v'}, Duration.ofHours(1));
      db.keyspace("empty");
    }
    Result.of("export", data, temp.resolve("all.jsonl")).ok();
    Result.of("load", temp.resolve("copy"), temp.resolve("all.jsonl")).ok();
    assertThat(Contents.exactly(temp.resolve("copy"))).isEqualTo(Contents.exactly(data)).hasSize(5);
    assertThat(Result.of("export", data, "--format", "csv").err())
        .contains("keyspaces \"empty\", \"é\"", "deadlines of 2 keys");
  }

  @Test
  void aSpreadsheetFindsNoFormulaAndPlainColumnsStayPlain(@TempDir Path data) {
    Map.of("a", "=HYPERLINK(1)", "b", "-5", "c", "x;@SUM(1)", "d", " +1+1")
        .forEach((key, value) -> Result.of("put", data, key, value).ok());
    assertThat(Result.of("export", data, "--format", "csv").ok())
        .isEqualTo(
            "key,value_escaped\na,\\x3dHYPERLINK(1)\nb,-5\nc,x;\\x40SUM(1)\nd,\\& \\x2b1+1\n");
  }

  @Test
  void aListOfKeysNeedsHexForThoseThatAreNoLine(@TempDir Path temp) {
    Path data = temp.resolve("data");
    Result.of("put", data, "a,b ", "").ok();
    assertThat(Result.of("export", data, "--format", "keys").ok()).isEqualTo("a,b \n");
    Result.of("put", data, "", "").ok();
    Path file = temp.resolve("a.keys");
    Result.of("export", data, file).assertRefused("--hex");
    assertThat(temp.toFile().list()).containsExactly("data");
    Result.of("export", data, file, "--hex").ok();
    Result.of("export", data, file, "--hex").assertRefused("exists");
    Result.of("load", temp.resolve("copy"), file, "--hex").ok();
    assertThat(Contents.exactly(temp.resolve("copy"))).isEqualTo(Contents.exactly(data));
    Result.of("put", data, "k", "precious").ok();
    assertThat(Result.of("export", data, "--format", "keys", "--hex").err())
        .contains("left out the values of 1 key");
    Result.of("export", data, temp.resolve("a.csv.gz")).assertRefused("--format");
  }
}
