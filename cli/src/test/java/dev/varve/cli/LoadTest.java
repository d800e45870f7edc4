package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.Varve;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.Writer;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class LoadTest {
  private static final Map<String, String> CLEAN = Map.of("007", "Zoë", "b", "1.10");

  @TempDir Path temp;

  private Result load(String name, byte[] contents, String options) throws IOException {
    Files.write(temp.resolve(name), contents);
    return Result.of(
        Stream.concat(
                Stream.of("load", temp.resolve("data"), temp.resolve(name)),
                Stream.of(options.split(" ", -1)).filter(word -> !word.isEmpty()))
            .toArray());
  }

  private Result load(String name, String contents, String options) throws IOException {
    return load(name, contents.getBytes(UTF_8), options);
  }

  private Map<String, String> loaded() {
    return Contents.asText(temp.resolve("data"));
  }

  static String[][] asPeopleSaveThem() {
    return new String[][] {
      {"a.csv", "key,value\n007,Zoë\nb,1.10\n", ""},
      {"a.CSV", "\uFEFFKey,Value\r\n007,Zoë\r\nb,1.10", ""},
      {"a.csv", "key,value\r007,Zoë\rb,1.10\r", ""},
      {"a.csv", "sep=;\nkey;value\n007;Zoë\nb;1.10\n", ""},
      {"a.csv", "\uFEFF\"value\",\"key\"\n\"Zoë\",\"007\"\n\"1.10\",\"b\"\n", ""},
      {"a.csv", "\n\nkey,value,,\n007,Zoë,,\n\n,,,\n  \nb,1.10\n\n", ""},
      {"a.csv", "Staff list,\n\nkey,value\n007,Zoë\nb,1.10\n", ""},
      {"a.csv", "Exported,today\nkey,value\n007,Zoë\nb,1.10\n", "--skip 1"},
      {"a.csv", "key, value\n007, \"Zoë\"\nb, 1.10\n", ""},
      {"a.csv", "key,value\n 007 , Zoë\nb,1.10 \n", "--trim"},
      {"a.csv", "key,value\n007,Zoë\nkey,value\nb,1.10\n", ""},
      {"a.csv", "\uFEFFkey,value\n007,Zoë\n\uFEFFkey,value\nb,1.10\n", ""},
      {"a.tsv", "\"key\"\t\"value\"\n\"007\"\t\"Zoë\"\nb\t1.10\n", ""},
      {
        "backup",
        "\uFEFF{\"key\":\"007\",\"value\":\"Zoë\"}\n{\"key\":\"b\",\"value\":1.10}\n{\"keyspace\":\"s\",\"key\":\"c\",\"value\":1}",
        "--key key"
      },
      {"a.json", "[{\"key\":\"007\",\"value\":\"Zoë\"},{\"key\":\"b\",\"value\":1.10}]", ""},
      {
        "piped",
        "\uFEFF\r\n [\r\n {\r\n \"id\": \"007\",\r\n \"name\": \"Zoë\"\r\n },\r\n {\"id\":\"b\",\"name\":1.10}\r\n]\r\n",
        "--key id"
      },
      {"a.csv", "id,name\n007,Zoë\nb,1.10\n", "--key id"},
      {"a.csv", "Title\nage;name;id\n1;Zoë;007\n2;1.10;b\n", "--key ID --value name"},
      {"a.csv", "007,Zoë\nb,1.10\n", "--no-header"},
      {"a.csv", "x;Zoë;007\ny;1.10;b\n", "--no-header --key 3 --value 2 --delimiter ;"},
      {"a.tsv", "key\tvalue\n007\tZoë\nb\t1.10\n", ""},
      {"a.txt", "key\tvalue\n007\t\"Zoë\"\nb\t1.10\n", "--format tsv --quotes"},
      {"a.csv", "key,value\n303037,5a6fc3ab\n0x62,312e3130\n", "--hex"},
      {
        "a.jsonl",
        "\uFEFF{\"key\":\"007\",\"value\":\"Zo\\u00eb\"}\r\n\r\n{\"value\":1.10, \"key\":\"b\"}",
        ""
      },
      {
        "a.jsonl",
        "{\"id\":\"007\",\"n\":\"Zoë\",\"expires\":\"never\"}\n{\"id\":\"b\",\"n\":1.10}\n",
        "--key id --value n"
      },
    };
  }

  @ParameterizedTest
  @MethodSource("asPeopleSaveThem")
  void givesTheSameAsACleanFile(String name, String contents, String options) throws IOException {
    load(name, contents, options).ok();
    assertThat(loaded()).isEqualTo(CLEAN);
  }

  static String[][] inDoubt() {
    return new String[][] {
      {"a.csv", "007,Zoë\nb,1\n", "", "line 1", "--no-header"},
      {"a.csv", "id;name\n1;a\n", "", "\"id\", \"name\"", "--key"},
      {"a.csv", "a;1,5\n", "--no-header", "line 1", "--delimiter"},
      {"a.csv", "a,b,c\n", "--no-header", "line 1", "--value"},
      {"a.csv", "id,a,b\n1,2,3\n", "--key id", "line 1", "--value"},
      {"a.csv", "key,value,Value\n1,2,3\n", "", "line 1", "more than one"},
      {"a.csv", "a,1\nkey,value\nb,2\n", "", "line 2", "--skip 1"},
      {"a.csv", "key,value\n\"a\nb\",1\nc,1,5\n", "", "line 4", "double quotes"},
      {"a.csv", "key,value\na,1\nTotal: 1\n", "", "line 3", "1 cell"},
      {"a.csv", "key,value\na,1\n,2\n", "", "line 3", "--key"},
      {"a.csv", "key,value\na,1\nb,\"open\nc,3\n", "", "line 3", "--no-quotes"},
      {"a.tsv", "key\tvalue\na\t\"x\"\n", "", "line 2", "--quotes"},
      {"a.csv", "key,value\na,1\n" + "k".repeat(70_000) + ",1\n", "", "line 3", "64 KiB"},
      {"a.csv", "key_hex,value\nzz,1\n", "", "line 2", "not hex"},
      {"a.txt", "key\tvalue\n", "", "line 1", "--format"},
      {"a.csv", "\n".repeat(70_000) + "key,value\na,1\n", "", "line 1", "--skip"},
      {"a.keys", "0x61\n", "", "line 1", "--no-hex"},
      {
        "a.jsonl",
        "{\"id\":1,\"name\":2}\n{\"id\":3,\"error\":4}",
        "--key id",
        "line 2",
        "\"name\" is missing"
      },
      {"a.txt", "a\n", "--key id", "no columns", "--format"},
      {"a.json", "[{\"key\":\"a\",\"value\":\"b\"},\n[1]]", "", "line 2", "must be an object"},
      {"a.json", "[{\"key\":\"a\",\"value\":\"b\"},\n", "", "line 2", "not one whole JSON array"},
      {"a.json", "[{\"key\":\"a\",\"value\":\"b\"}]\n[]", "", "line 2", "more after the array"},
      {
        "a.json",
        "[{\"keyspace\":\"s\",\"key\":\"a\",\"value\":1},\n\n{\"key\":\"b\"}]",
        "",
        "line 3",
        "missing"
      },
      {
        "a.jsonl",
        "{\"key\":\"a\",\"value\":\"b\"}\n{\"key\":\"c\",\n",
        "",
        "line 2",
        "whole JSON object"
      },
      {"a.jsonl", "{\"key\":\"a\",\"value\":null}", "", "line 1", "--value"},
      {"a.jsonl", "{\"key\":\"a\",\"value\":1,\"value\":2}", "", "line 1", "comes twice"},
      {
        "a.jsonl",
        "{\"key\":\"a\",\"value\":1}{\"key\":\"b\",\"value\":1}",
        "",
        "line 1",
        "more after"
      },
      {"a.jsonl", "{\"key\":\"\\ud800\",\"value\":1}", "", "line 1", "surrogate"},
      {"a.jsonl", "{\"key\":\"a\",\"value\":1,\"expires\":5}", "", "line 1", "expires"},
      {"a.jsonl", "{\"keyspace\":\"x\",\"key\":\"a\",\"value\":1}", "-k y", "line 1", "--keyspace"},
    };
  }

  @ParameterizedTest(name = "{index}: {4}")
  @MethodSource("inDoubt")
  void refusesAndLeavesTheStoreAsItWas(
      String name, String contents, String options, String where, String cure) throws IOException {
    load(name, contents, options).assertRefused(where, cure);
    assertThat(temp.resolve("data")).doesNotExist();

    Result.of("put", temp.resolve("data"), "a", "old").ok();
    Map<String, String> before = Contents.ofFiles(temp.resolve("data"));
    load(name, contents, options).assertRefused(where, cure);
    assertThat(Contents.ofFiles(temp.resolve("data"))).isEqualTo(before);
  }

  @ParameterizedTest
  @CsvSource({"UTF-16, line 1", "windows-1252, line 2"})
  void anotherEncodingMustBeNamed(String encoding, String where) throws IOException {
    byte[] file = "key,value\n007,Zoë\nb,1.10\n".getBytes(Charset.forName(encoding));
    load("a.csv", file, "").assertRefused(where, "--encoding");
    load("a.csv", file, "--encoding " + encoding).ok();
    assertThat(loaded()).isEqualTo(CLEAN);
  }

  @Test
  void keepsTextAsItIsWritten() throws IOException {
    load("a.csv", "key,value\na,\"x\r\n\"\"y\"\", z\"\nb, 1e3 \nc,C:\\new\nd,\n", "").ok();
    load("a.tsv", "key\tvalue\ne\t\"so\" he said\n", "--no-quotes").ok();
    load("a.jsonl", "{\"key\":12345678901234567890,\"value\":{\"n\": [1.0, \"}\"]} }", "").ok();
    load("words", "0x61\nf g\n", "--no-hex").ok();
    assertThat(loaded())
        .isEqualTo(
            Map.of(
                "a",
                "x\r\n\"y\", z",
                "b",
                " 1e3 ",
                "c",
                "C:\\new",
                "d",
                "",
                "e",
                "\"so\" he said",
                "12345678901234567890",
                "{\"n\": [1.0, \"}\"]}",
                "f g",
                "",
                "0x61",
                ""));
  }

  @Test
  void saysWhatItOverwroteAndLeftOut() throws IOException {
    Result.of("put", temp.resolve("data"), "b", "old").ok();
    assertThat(load("a.csv", "Title\nkey,value,note\na,1,x\nb,2,\na,3,\na,4,\n", "").err())
        .contains(
            "2 keys from 4 rows",
            "2 duplicates",
            "with the key \"a\"",
            "replaced 1 key",
            "1 title line",
            "line 3: loaded only the key and the value");
    JsonNode report =
        load(
                "a.jsonl",
                "{\"key\":\"gone\",\"value\":1,\"expires\":\"2001-01-01T00:00:00Z\"}",
                "--json")
            .json();
    assertThat(report.get("expired").asInt()).isEqualTo(1);
    assertThat(loaded()).isEqualTo(Map.of("a", "4", "b", "2"));
  }

  @Test
  void readsAPipe() throws Exception {
    Child.run(
            Child.of("128m", "load", temp.resolve("data"), "-", "--format", "csv"),
            "key,value\n007,Zoë\nb,1.10\n")
        .ok();
    assertThat(loaded()).isEqualTo(CLEAN);
  }

  @Test
  void aNestedValueInAnArrayKeepsItsNumbersAndLosesItsIndentation() throws IOException {
    Map<String, String> rows =
        IntStream.range(0, 3000)
            .boxed()
            .collect(Collectors.toMap(i -> "k" + i, i -> "{\"n n\":[" + i + ",1.10,1e3]}"));
    String array =
        rows.entrySet().stream()
            .map(
                row ->
                    "{\"key\":\""
                        + row.getKey()
                        + "\",\"value\":"
                        + row.getValue().replace(",", ",\r\n  ")
                        + "}")
            .collect(Collectors.joining(",\n", "[", "]"));
    load("a.json", array, "").ok();
    assertThat(loaded()).isEqualTo(rows);
  }

  @Test
  void aLoadThatIsKilledChangesNothing() throws Exception {
    load("a.csv", "key,value\n007,Zoë\nb,1.10\n", "").ok();
    Process child = Child.of("32m", "load", temp.resolve("data"), "-", "--format", "jsonl").start();
    try (Writer in = child.outputWriter(UTF_8)) {
      for (int i = 0; temp.resolve("data").toFile().list().length < 8; i++) {
        in.write(
            "{\"key\":\"b\",\"value\":%d}\n{\"keyspace\":\"new\",\"key\":%d,\"value\":\"%s\"}\n"
                .formatted(i, i, "x".repeat(2000)));
      }
      in.flush();
      child.toHandle().destroyForcibly();
      assertThat(child.waitFor()).isNotZero();
    }
    assertThat(loaded()).isEqualTo(CLEAN);
    try (Varve db = Varve.open(temp.resolve("data"))) {
      assertThat(db.keyspaces()).isEmpty();
      assertThat(temp.resolve("data").toFile().list()).hasSize(2 + db.tables().size());
    }
  }

  /** Each row is just under the documented limit, a sixteenth of the heap. */
  @ParameterizedTest
  @ValueSource(strings = {"csv", "jsonl"})
  @Tag("full")
  void rowsAtTheLimitLoadInASmallHeap(String format) throws Exception {
    int rows = 24;
    boolean csv = format.equals("csv");
    Path file = temp.resolve("large." + format);
    try (Writer out = Files.newBufferedWriter(file)) {
      out.write(csv ? "key,value\n" : "");
      for (int i = 0; i < rows; i++) {
        out.write(
            csv
                ? "k" + i + "," + largeValue(i) + "\n"
                : "{\"key\":\"k" + i + "\",\"value\":\"" + largeValue(i) + "\"}\n");
      }
    }
    Child.run(Child.of("64m", "load", temp.resolve("data"), file), "").ok();
    try (Varve db = Varve.builder().readOnly().open(temp.resolve("data"))) {
      for (int i = 0; i < rows; i++) {
        byte[] stored = db.get(("k" + i).getBytes(UTF_8));
        assertThat(Arrays.equals(stored, largeValue(i).getBytes(UTF_8))).as("row %d", i).isTrue();
      }
    }
  }

  /** 3.8 million random letters, so that compression cannot shrink the row by much. */
  private static String largeValue(int seed) {
    Random random = new Random(seed);
    byte[] letters = new byte[3_800_000];
    for (int i = 0; i < letters.length; i++) {
      letters[i] = (byte) ('a' + random.nextInt(26));
    }
    return new String(letters, UTF_8);
  }

  /** The long profile loads 10M rows in 256 MiB. */
  @Test
  @Tag("full")
  void aFileLargerThanTheHeapStreamsInAndOut() throws Exception {
    boolean longest = "long".equals(System.getProperty("varve.effort"));
    int rows = longest ? 10_000_000 : 400_000;
    String heap = longest ? "256m" : "32m";
    Path file = temp.resolve("big.csv");
    try (Writer out = Files.newBufferedWriter(file)) {
      out.write("key,value\n");
      for (long i = 0; i < rows; i++) {
        out.write("k" + i * 7919 % rows + "," + "x".repeat(90) + i + "\n");
      }
    }
    assertThat(
            Child.run(Child.of(heap, "load", temp.resolve("data"), file, "--json"), "")
                .json()
                .get("keys")
                .asInt())
        .isEqualTo(rows);
    Child.run(Child.of(heap, "export", temp.resolve("data"), temp.resolve("out.csv")), "").ok();
    assertThat(temp.resolve("out.csv")).hasSize(Files.size(file));

    try (RandomAccessFile damaged = new RandomAccessFile(file.toFile(), "rw")) {
      damaged.write("key,value\n\"".getBytes(UTF_8));
    }
    Child.run(Child.of(heap, "load", temp.resolve("other"), file), "")
        .assertRefused("line 2", "quote that was left open");
  }

  static String[][] withTwoBadRows() {
    return new String[][] {
      {"a.csv", "id,name\n,nobody\n007,Zoë\nshort\nb,1.10\n", "--key id"},
      {
        "a.jsonl",
        "\n{\"id\":\"x\"}\n{\"id\":\"007\",\"name\":\"Zoë\"}\n{\"id\":NaN}\n{\"id\":\"b\",\"name\":1.10}",
        "--key id"
      },
      {
        "a.json",
        "[\n[1,[2]],\n{\"key\":\"007\",\"value\":\"Zoë\"},\n{\"key\":\"x\",\"value\":null},\n{\"key\":\"b\",\"value\":1.10}]",
        ""
      }
    };
  }

  @ParameterizedTest
  @MethodSource("withTwoBadRows")
  void badRowsAreRefusedOrElseCountedAndNamed(String name, String contents, String options)
      throws IOException {
    load(name, contents, options).assertRefused("line 2", "--skip-bad-rows");
    Result result = load(name, contents, options + " --skip-bad-rows");
    result.ok();
    assertThat(result.err() + result.out()).contains("line 2", "line 4", "skipped 2 bad rows");
    assertThat(loaded()).isEqualTo(CLEAN);
  }

  @Test
  void skippingNamesOnlyTheFirstFewAndHidesNoDoubtAboutTheWholeFile() throws IOException {
    Result many = load("a.csv", "key,value\na,1\n" + ",x\n".repeat(900), "--skip-bad-rows --json");
    assertThat(many.json().get("skipped").asInt()).isEqualTo(900);
    assertThat(many.json().get("remarks")).hasSize(6);

    load("a.jsonl", "{\"id\":1,\"a\":2,\"b\":3}", "--skip-bad-rows")
        .assertRefused("no row", "--key");
    load("list", "a,1\nb\n", "--skip-bad-rows").assertRefused("--format");
    load("a.csv", "key,value\nb,1\nc,\"open\nd,2\n", "--skip-bad-rows").assertRefused("quote");
    load("a.csv", "z\nb,2\nc,3\n", "--no-header --skip-bad-rows").assertRefused("most rows");
    load("a.jsonl", "{\"id\":1,\"name\":2,\"value\":null}", "--key id").assertRefused("--value");
    assertThat(loaded()).containsOnlyKeys("a");
  }

  @Test
  void aWholeRowIsAJsonObject() throws IOException {
    load("a.csv", "id,name,,age\n007,\"Z\"\"oë\",,\nb,Bo,x\n", "--key id --whole-row").ok();
    load("a.jsonl", " {\"id\":\"c\",\"n\":1.10,\"m\":null}\r\n", "--key id --whole-row").ok();
    load("a.json", "[\n {\"key\": \"d\",\n \"expires\": 1}\n]", "--whole-row").ok();
    load("a.tsv", "e\t1\t2\n", "--no-header --whole-row").ok();
    assertThat(loaded())
        .isEqualTo(
            Map.of(
                "007", "{\"id\":\"007\",\"name\":\"Z\\\"oë\",\"age\":\"\"}",
                "b", "{\"id\":\"b\",\"name\":\"Bo\",\"3\":\"x\"}",
                "c", "{\"id\":\"c\",\"n\":1.10,\"m\":null}",
                "d", "{\"key\":\"d\",\"expires\":1}",
                "e", "{\"1\":\"e\",\"2\":\"1\",\"3\":\"2\"}"));
    load("a.csv", "key,a,a\n1,2,3\n", "--whole-row").assertRefused("one name");
    load("a.csv", "key,a\n1,2\n", "--whole-row --value a").assertRefused("--value");
  }

  @Test
  void aPackedFileLoadsAsWhatIsInItUnlessItIsDamaged() throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    for (String member : new String[] {"\uFEFFkey,value\r\n007,Zoë\r\n", "b,1.10"}) {
      try (var out = new GZIPOutputStream(packed)) {
        out.write(member.getBytes(UTF_8));
      }
    }
    byte[] whole = packed.toByteArray();
    load("a.csv.gz", Arrays.copyOf(whole, whole.length - 3), "").assertRefused("cut short");
    load("a.csv.gz", "key,value\n", "").assertRefused("not gzip");
    load("a.CSV.GZ", whole, "").ok();
    assertThat(loaded()).isEqualTo(CLEAN);
  }

  @Test
  void aNulOrAnEmojiInValidTextIsData() throws IOException {
    load("a.keys", "\r\na\r\nb".getBytes(UTF_16LE), "").assertRefused("NUL");
    // The emoji's second half in UTF-16 is what marks invalid bytes.
    load("a.csv", "key,value\na,x\0y\nb,\uD83D\uDC00\n", "").ok();
    assertThat(loaded()).isEqualTo(Map.of("a", "x\0y", "b", "\uD83D\uDC00"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "NaN|no NaN",
        "-Infinity|no NaN",
        "/* one */ 1|no comments",
        "word|double quotes",
        "'a'|out of place",
        "1,|field's name",
        "01|number",
        "+1|number",
        "\"a\\q\"|backslash",
        "\"a\tb\"|control character",
        "1 \"b\":2|comma"
      })
  void wrongJsonIsDescribedWithoutTheParsersWords(String value, String problem) throws IOException {
    String object = "{\"key\":\"a\",\"value\":" + value + "}";
    for (String file : new String[] {object, "[" + object + "]"}) {
      Result result = load("a.json", file, "");
      result.assertRefused(problem, "near column");
      assertThat(result.err()).doesNotContain("Feature", "ALLOW_", "`", "(code");
    }
  }

  @Test
  void aLockedStoreIsRefusedWithAdviceForTheCommand() throws IOException {
    try (Varve service = Varve.open(temp.resolve("data"))) {
      Result result = load("a.csv", "key,value\na,1\n", "");
      result.assertRefused("is locked", "Stop that program");
      assertThat(result.err()).doesNotContain("read-only");
      assertThat(service.get(new byte[] {'a'})).isNull();
    }
  }
}
