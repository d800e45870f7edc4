package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.Varve;
import dev.varve.api.Compression;
import dev.varve.api.FilterPolicy;
import dev.varve.api.Prefixes;
import dev.varve.base.FormatStamp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VerbsTest {
  @TempDir Path temp;
  Path data;

  @BeforeEach
  void name() {
    data = temp.resolve("data");
  }

  @Test
  void verbsKeepTheFilterAndTheCompressionUnlessTheyAreGivenOne() {
    FilterPolicy policy = FilterPolicy.ribbon(12).withPrefixes(Prefixes.upTo((byte) '/'));
    Varve.builder().filter(policy).compression(Compression.NONE).open(data).close();
    Result.of("put", data, "a/b", "c").ok();
    Result.of("compact", data).ok();
    assertThat(Result.of("inspect", data.resolve("MANIFEST"), "--entries").ok())
        .contains(policy + " and the compression NONE");
    Result.of("compact", data, "--compression", "zstd").ok();
    assertThat(Result.of("inspect", data.resolve("MANIFEST"), "--entries").ok())
        .contains(policy + " and the compression ZSTD");
  }

  @Test
  void statsCountsTheLogAndShowsTheLargestKeyspaces() throws IOException {
    try (Varve db = Varve.builder().manualCompaction().open(data)) {
      for (int i = 0; i < 30; i++) {
        db.keyspace("k" + i).put(new byte[] {1}, new byte[10]);
      }
      assertThat(Result.of("stats", data).ok()).doesNotContainPattern("size +0 B");
      JsonNode live = Result.of("stats", data, "--json").json();
      assertThat(live.get("totalBytes").asLong())
          .isPositive()
          .isEqualTo(live.get("logBytes").asLong());
    }
    assertThat(Result.of("stats", data).ok()).contains("and 11 more");
    JsonNode closed = Result.of("stats", data, "--json").json();
    assertThat(closed.get("keyspaceSizes")).hasSize(31);
    assertThat(closed.at("/keyspaceSizes/0/tableBytes").asLong()).isPositive();
    assertThat(closed.at("/bytesCompacted/manual").isNumber()).isTrue();
  }

  @Test
  void putsGetsAndDeletes() throws IOException {
    assertThat(Result.of("put", data, "clé", "-5")).isEqualTo(new Result(0, "", ""));
    assertThat(Result.of("get", data, "clé")).isEqualTo(new Result(0, "-5\n", ""));
    assertThat(Result.of("get", data, "clé", "--json").ok())
        .isEqualTo("{\"key\":\"clé\",\"value\":\"-5\"}\n");
    assertThat(Result.of("delete", data, "clé").exitCode()).isZero();
    assertThat(Result.of("get", data, "clé")).isEqualTo(new Result(1, "", "\"clé\" is absent\n"));
    assertThat(Result.of("get", data, "clé", "--json").json().get("value").isNull()).isTrue();
    assertThat(Result.of("delete", data, "clé").exitCode()).isEqualTo(1);
  }

  @Test
  void keyspacesHexAndLifetimes() throws IOException {
    Result.of("put", data, "-x", "00ff", "0xCAFE", "-k", "raw", "--ttl", "2h").ok();
    JsonNode entry = Result.of("get", data, "-x", "00ff", "-k", "raw", "--json").json();
    assertThat(entry.get("value_hex").asText()).isEqualTo("cafe");
    assertThat(Duration.between(Instant.now(), Instant.parse(entry.get("expires").asText())))
        .isBetween(Duration.ofMinutes(100), Duration.ofHours(2));
    assertThat(Result.of("get", data, "-x", "00ff").exitCode()).isEqualTo(1);
    assertThat(Result.of("scan", data, "-k", "raw").ok()).isEqualTo("\\x00\\xff\t\\xca\\xfe\n");
    Result.of("get", data, "a", "-k", "rwa").assertRefused("no keyspace \"rwa\"", "\"raw\"");
    Result.of("delete", data, "a", "-k", "rwa").assertRefused("no keyspace");
    assertThat(Result.of("stats", data, "--json").json().get("keyspaces").toString())
        .isEqualTo("[\"raw\"]");
  }

  @Test
  void scansRangesAndDeletesAPrefix() {
    Stream.of("a", "b/1", "b/2", "c").forEach(key -> Result.of("put", data, key, "v").ok());
    assertThat(Result.of("scan", data, "--prefix", "b/").ok()).isEqualTo("b/1\tv\nb/2\tv\n");
    assertThat(
            Result.of(
                    "scan",
                    data,
                    "--from",
                    "a",
                    "--until",
                    "c",
                    "--reverse",
                    "--limit",
                    2,
                    "--keys-only")
                .ok())
        .isEqualTo("b/2\nb/1\n");
    Result.of("scan", data, "--from", "c", "--until", "a").assertRefused("sorts after");
    Result.of("delete", data, "b/", "--prefix").ok();
    assertThat(Contents.asText(data)).containsOnlyKeys("a", "c");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "get k",
        "scan",
        "stats",
        "explain k",
        "verify",
        "export",
        "checkpoint COPY",
        "salvage COPY"
      })
  void readingNeitherCreatesNorChangesAStore(String line) throws IOException {
    List<Object> args =
        new ArrayList<>(
            List.of(line.replace("COPY", temp.resolve("copy").toString()).split(" ", -1)));
    args.add(1, data);
    Result.of(args.toArray()).assertRefused(data.toString());
    assertThat(temp).isEmptyDirectory();

    Result.of("put", data, "k", "v").ok();
    Map<String, String> before = Contents.ofFiles(data);
    Result.of(args.toArray()).ok();
    args.replaceAll(arg -> arg.toString().endsWith("copy") ? arg + "2" : arg);
    args.add("--json");
    assertThat(Result.of(args.toArray()).json().isObject()).isTrue();
    assertThat(Contents.ofFiles(data)).isEqualTo(before);
  }

  @Test
  void mistakesGetAMessageAndCreateNothing() {
    Result.of("put", data, "k").assertRefused("VALUE", "varve put --help");
    Result.of("put", data, "-x", "abc", "00").assertRefused("\"abc\" is not hex");
    Result.of("put", data, "k".repeat(70_000), "v").assertRefused("limit of 64 KiB");
    Result.of("put", data, "k", "v", "--ttl", "soon").assertRefused("30m");
    Result.of("put", data, "k", "v", "-k", "n".repeat(300)).assertRefused("255 bytes");
    Result.of("put", data, "caf\uFFFD", "v").assertRefused("locale");
    Result.of("delete", data, "k").assertRefused("there is no store");
    Result.of("compact", data).assertRefused("there is no store");
    assertThat(data).doesNotExist();
    try (Varve db = Varve.open(data)) {
      db.put(new byte[1], new byte[1]);
      Result.of("delete", data, "k").assertRefused("LOCK");
    }
  }

  @Test
  void storedBytesCannotSteerTheTerminal() {
    String evil = "\u001b[2J\u009b31m\u202e\u007f\r\u0007";
    try (Varve db = Varve.open(data)) {
      db.put(evil.getBytes(UTF_8), evil.getBytes(UTF_8));
      db.keyspace(evil).put(evil.getBytes(UTF_8), evil.getBytes(UTF_8));
    }
    Path table = data.resolve("000002.sst");
    List<List<Object>> commands =
        List.of(
            List.of("get", data, evil),
            List.of("scan", data),
            List.of("explain", data, evil),
            List.of("stats", data),
            List.of("inspect", table, "--entries"),
            List.of("inspect", data.resolve("MANIFEST")),
            List.of("export", data));
    for (List<Object> command : commands) {
      assertHarmless(Result.transcript(command.toArray()));
      assertHarmless(
          Result.transcript(Stream.concat(command.stream(), Stream.of("--json")).toArray()));
    }
    assertHarmless(Result.transcript("export", data, "--format", "csv"));
    assertHarmless(Result.of("get", data, "k", "-k", "other").err());
  }

  private static void assertHarmless(String shown) {
    assertThat(shown)
        .containsAnyOf("\\x1b", "\\u001B")
        .doesNotContainPattern("[\\p{Cc}\\p{Cf}&&[^\\n\\t]]");
  }

  @Test
  void rawOutputIsTheValueAlone() throws Exception {
    Result.of("put", data, "-x", "6b", "001bff0a").ok();
    assertThat(Child.run(Child.of("128m", "get", data, "k", "--raw"), ""))
        .isEqualTo(new Result(0, "\0\u001b\u00ff\n", ""));
  }

  @Test
  void explainsEachVerdict() throws IOException {
    try (Varve db = Varve.builder().manualCompaction().open(data)) {
      for (String keys : List.of("m", "a z", "x y")) {
        Stream.of(keys.split(" ", -1)).forEach(key -> db.put(key.getBytes(UTF_8), new byte[1]));
        db.flush();
      }
      db.delete("a".getBytes(UTF_8));
    }
    JsonNode found = Result.of("explain", data, "m", "--json").json();
    assertThat(found.get("steps").findValuesAsText("verdict"))
        .containsExactly("FILTERED", "OUT_OF_RANGE", "OUT_OF_RANGE", "FILTERED", "FOUND");
    assertThat(found.get("blocksRead").asInt()).isEqualTo(1);
    assertThat(Result.of("explain", data, "m", "--no-filters").ok())
        .contains("not there", "2 blocks read");
    Result deleted = Result.of("explain", data, "a");
    assertThat(deleted.exitCode()).isEqualTo(1);
    assertThat(deleted.out()).contains("deleted", "= absent");
  }

  @Test
  void compactsCopiesVerifiesAndSalvages() throws IOException {
    Stream.of("a", "b", "c").forEach(key -> Result.of("put", data, key, "v").ok());
    Result.of("checkpoint", data, temp.resolve("copy")).ok();
    assertThat(Result.of("compact", temp.resolve("copy")).err()).contains("3 runs");
    assertThat(Result.of("stats", temp.resolve("copy"), "--json").json().get("sortedRuns").asInt())
        .isEqualTo(1);
    assertThat(Contents.asText(temp.resolve("copy"))).containsOnlyKeys("a", "b", "c");

    byte[] table = Files.readAllBytes(data.resolve("000004.sst"));
    table[FormatStamp.BYTES + 5] ^= 1; // In the first data block.
    Files.write(data.resolve("000004.sst"), table);
    Result.of("verify", data).assertRefused("000004.sst is damaged at offset 16", "varve salvage");
    assertThat(Result.of("salvage", data, temp.resolve("rescued")).ok())
        .contains("copied 2 entries", "000004.sst");
    assertThat(Contents.asText(temp.resolve("rescued"))).containsOnlyKeys("a", "c");
  }

  @Test
  void compactsOnlyTheRangeOrKeyspaceThatIsNamed() throws IOException {
    Result.of("put", data, "a/1", "v").ok();
    Result.of("put", data, "b", "v").ok();
    Result.of("put", data, "a/1", "v", "-k", "other").ok();
    assertThat(tablesInLevel0()).isEqualTo(3);

    Result.of("compact", data, "--prefix", "a/").ok();
    assertThat(tablesInLevel0()).isEqualTo(2);
    Result.of("compact", data, "--hex", "--from", "62", "--until", "63").ok();
    assertThat(tablesInLevel0()).isEqualTo(1);
    Result.of("compact", data, "-k", "other").ok();
    assertThat(tablesInLevel0()).isZero();
    assertThat(Result.of("scan", data).ok()).isEqualTo("a/1\tv\nb\tv\n");
    assertThat(Result.of("scan", data, "-k", "other").ok()).isEqualTo("a/1\tv\n");

    Result.of("compact", data, "--prefix", "a", "--from", "a").assertRefused("not both");
    Result.of("compact", data, "-k", "ohter").assertRefused("no keyspace");
  }

  private int tablesInLevel0() throws IOException {
    return Result.of("stats", data, "--json").json().at("/levels/0/tables").asInt();
  }

  @Test
  void everyCommandHasHelpWithAnExample() {
    Result.of("gte", data).assertRefused("no command \"gte\"");
    for (String name :
        Main.commands().getSubcommands().keySet().stream()
            .filter(each -> !each.equals("help"))
            .toList()) {
      assertThat(Result.of("help", name).ok()).isEqualTo(Result.of(name, "--help").ok());
      assertThat(Result.of(name, "--help").ok())
          .contains("Usage: varve " + name, "\n  varve " + name);
    }
  }

  @Test
  void aLiveStoreIsReadBackedUpAndRestored() throws IOException {
    Path repository = temp.resolve("backups");
    try (Varve service = Varve.open(data)) {
      service.put("a".getBytes(UTF_8), "1".getBytes(UTF_8));
      service.flush();
      assertThat(Result.of("backup", data, repository, "--json").json().get("id").asInt())
          .isEqualTo(1);
      service.put("b".getBytes(UTF_8), "2".getBytes(UTF_8));
      assertThat(Result.of("get", data, "b").ok()).isEqualTo("2\n");
      for (String verb : List.of("scan", "stats", "export", "verify")) {
        assertThat(Result.of(verb, data).ok()).isNotEmpty();
      }
      assertThat(Result.transcript("backup", data, repository)).contains("backup 2 has ");
      Result.of("put", data, "c", "3").assertRefused("already open");
    }
    assertThat(Result.of("backups", repository, "--verify").ok()).hasLineCount(2);
    Result.of("restore", repository, temp.resolve("old"), "--id", 1).ok();
    assertThat(Result.of("scan", temp.resolve("old")).ok()).isEqualTo("a\t1\n");
    assertThat(Result.transcript("backups", repository, "--keep", 1)).contains("deleted 1 backup");
    String storeId = Result.of("backups", repository, "--json").json().get("storeId").asText();
    assertThat(Result.of("inspect", data.resolve("MANIFEST"), "--entries").ok())
        .contains("identity is " + storeId);
    assertThat(Result.of("backups", repository).ok()).contains(storeId);
    assertThat(Result.transcript("restore", repository, temp.resolve("new"))).contains(storeId);
    assertThat(Result.of("scan", temp.resolve("new")).ok()).isEqualTo("a\t1\nb\t2\n");
    Result.of("restore", repository, data).assertRefused("is not empty");
    Result.of("backup", data, repository, "--keep", 0).assertRefused("at least 1");
    Result.of("backups", data).assertRefused("there is no repository");
  }
}
