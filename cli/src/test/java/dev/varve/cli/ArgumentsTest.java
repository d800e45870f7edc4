package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Varve;
import dev.varve.cli.io.Arguments;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An argument is data or is refused, and what is printed can be given back. */
class ArgumentsTest {
  @TempDir Path temp;
  Path data;

  @BeforeEach
  void name() {
    data = temp.resolve("data");
  }

  /** Every option of every command, and some near misses. */
  static Stream<String> optionLike() {
    return Stream.concat(
            Main.commands().getSubcommands().values().stream()
                .flatMap(command -> command.getCommandSpec().optionsMap().keySet().stream()),
            Stream.of(
                "-hello",
                "-V",
                "--version",
                "-xh",
                "-kname",
                "-k=v",
                "--ttl=1h",
                "--help=true",
                "--help=no",
                "-h=1",
                "--hex=false",
                "---"))
        .distinct();
  }

  private Result shell(String script) throws IOException {
    return Result.of("shell", data, "--script", Files.writeString(temp.resolve("script"), script));
  }

  @ParameterizedTest
  @MethodSource("optionLike")
  void aKeyOrValueThatLooksLikeAnOptionIsRefused(String word) throws IOException {
    String advice = "put -- before it";
    Result.of("put", data, "k", word).assertRefused(advice);
    Result.of("put", data, word, "v").assertRefused(advice);
    Result.of("put", data, word, word).assertRefused(advice);
    shell("put k " + word).assertRefused(advice);
    shell("put " + word + " v").assertRefused(advice);
    for (String verb : List.of("get", "delete", "explain")) {
      Result.of(verb, data, word).assertRefused(advice);
      shell(verb + " " + word).assertRefused(advice);
    }
    assertThat(data).doesNotExist();
  }

  @ParameterizedTest
  @MethodSource("optionLike")
  @Tag("full")
  void theAdvisedFormsWork(String word) throws IOException {
    Result.of("put", data, "-k", word, "--", word, word).ok();
    String escaped = "\\x2d" + word.substring(1);
    assertThat(Result.of("get", data, escaped, "--keyspace=" + word).ok()).isEqualTo(word + "\n");
    String line = word + "\t" + word + "\n";
    assertThat(Result.of("scan", data, "--prefix", word, "-k", word).ok()).isEqualTo(line);
    assertThat(shell("scan --from=%s -k %s".formatted(word, word)).ok()).isEqualTo(line);
    shell("delete -k %s -- %s".formatted(word, word)).ok();
    assertThat(Result.of("scan", data, "-k", word).ok()).isEmpty();
  }

  @Test
  void twoDashesCanBeDataToo() {
    Result.of("put", data, "k", "--").assertRefused("put -- before it");
    Result.of("put", data, "--", "--", "--").ok();
    assertThat(Result.of("scan", data, "--prefix", "\\x2d-").ok()).isEqualTo("--\t--\n");
    Result.of("scan", data, "--prefix", "--").assertRefused("\\x2d");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"-5", "-1.5e3", "-", "@FILE", "@@x", "help", "get", "C:\\new", "a\\", "\\&"})
  void otherWordsAreStoredAsTyped(String pattern) throws IOException {
    String word = pattern.replace("FILE", Files.writeString(temp.resolve("f"), "x").toString());
    Result.of("put", data, word, word).ok();
    assertThat(Contents.asText(data)).isEqualTo(Map.of(word, word));
    assertThat(Result.of("scan", data, "--prefix", word).ok()).hasLineCount(1);
  }

  @Test
  void helpSucceedsOnlyWhereItCannotBeData() throws IOException {
    assertThat(Result.of("get", "-h").ok()).contains("Usage: varve get");
    assertThat(Result.of("scan", data, "--help").ok()).contains("Usage: varve scan");
    assertThat(Result.of("filter", "query", "--help").ok()).contains("Usage: varve filter query");
    assertThat(shell("help get\nput --help\nfill -h").ok()).contains("KEY", "VALUE", "COUNT");
    Result.of("put", data, "k", "ls", "-h").assertRefused("Usage: varve put", "nothing was done");
    Result.of("load", data, "-h").assertRefused("nothing was done");
    Result.of("filter", "query", "f", "-h").assertRefused("nothing was done");
    Result.of("filter", "query", "f", "-hello").assertRefused("-hello");
    shell("bloom 32 3 --add cat -h").assertRefused("nothing was done");
    assertThat(shell("bloom 32 3 --add \\x2dh --ask \\x2dh").ok()).contains("ask \"-h\"");
  }

  @Test
  void anAmbiguousBackslashIsRefusedUnlessLiteral() {
    Result.of("put", data, "k", "\\\\host\\share").assertRefused("--literal");
    Result.of("put", data, "k", "v", "-k", "\\xff").assertRefused("not UTF-8");
    Result.of("put", data, "00", "00", "--hex", "--literal").assertRefused("do not go together");
    assertThat(data).doesNotExist();
    Result.of("put", data, "--literal", "a\\x00", "\\\\host\\share").ok();
    assertThat(Contents.asText(data)).isEqualTo(Map.of("a\\x00", "\\\\host\\share"));
  }

  static Stream<byte[]> awkwardBytes() {
    return Stream.concat(
        Stream.of(
                "a\0", "a\\x00", "\\\\", "t\tn\n", "\uFFFD", "é\u202e", "\", \"", "long".repeat(40))
            .map(text -> text.getBytes(UTF_8)),
        Stream.of(HexFormat.of().parseHex("c3a9ff5c")));
  }

  @ParameterizedTest
  @MethodSource("awkwardBytes")
  void printedKeysAndValuesMeanTheSameBytes(byte[] bytes) throws IOException {
    try (Varve db = Varve.open(data)) {
      db.put(bytes, bytes);
    }
    String line = Result.of("scan", data).ok();
    String key = line.substring(0, line.indexOf('\t'));
    assertThat(Result.of("scan", data, "--prefix", key).ok()).isEqualTo(line);
    assertThat(Result.of("scan", data, "--from", key, "--until", key + "\\x00").ok())
        .isEqualTo(line);
    assertThat(shell("get '" + key + "'").ok()).isEqualTo(key + "\n");

    List<String> explained = quotedIn(Result.of("explain", data, key).ok());
    Path copy = temp.resolve("copy");
    Result.of("put", copy, explained.get(0), explained.get(1)).ok();
    assertThat(Contents.exactly(copy)).isEqualTo(Contents.exactly(data));

    String hex = HexFormat.of().formatHex(bytes);
    assertThat(quotedIn(Result.of("explain", data, "--hex", hex).ok())).containsExactly(hex, hex);
    Result.of("delete", data, key).ok();
    assertThat(Contents.exactly(data)).isEmpty();
  }

  @Test
  void everyKeyspaceThatStatsPrintsCanBeChosen() {
    List<String> names =
        Stream.concat(
                Stream.of("a\\b", "a\\\\b", "tab\t", "\", \"", "\uFFFD", "n".repeat(200)),
                IntStream.range(0, 10).mapToObj(i -> "space" + i))
            .toList();
    try (Varve db = Varve.open(data)) {
      names.forEach(name -> db.keyspace(name).put(new byte[] {'k'}, name.getBytes(UTF_8)));
    }
    List<String> printed = quotedIn(Result.of("stats", data).ok());
    assertThat(printed)
        .map(name -> Arguments.parseText(Result.of("get", data, "k", "-k", name).ok()))
        .containsExactlyInAnyOrderElementsOf(names.stream().map(name -> name + "\n").toList());
    assertThat(printed).allMatch(name -> Result.of("export", data, "-k", name).exitCode() == 0);
  }

  @Test
  void anyBytesSurviveFormattingAndParsing() {
    Random random = new Random(1);
    byte[] alphabet = "\\x0af&\"\0é\uFFFD😀".getBytes(UTF_8);
    for (int i = 0; i < 50_000; i++) {
      byte[] bytes = new byte[random.nextInt(8)];
      for (int at = 0; at < bytes.length; at++) {
        bytes[at] = alphabet[random.nextInt(alphabet.length)];
      }
      assertThat(Arguments.parse(Arguments.format(bytes))).isEqualTo(bytes);
    }
  }

  private static List<String> quotedIn(String text) {
    return Pattern.compile("\"([^\"]*)\"").matcher(text).results().map(m -> m.group(1)).toList();
  }
}
