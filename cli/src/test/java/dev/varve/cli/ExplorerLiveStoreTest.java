package dev.varve.cli;

import static dev.varve.testkit.Samples.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.varve.Varve;
import dev.varve.api.Codecs;
import dev.varve.api.Compression;
import dev.varve.api.Durability;
import dev.varve.api.Keyspace;
import dev.varve.api.TableInfo;
import dev.varve.api.Tuple;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The page beside a running service. Nothing that it says may mislead. */
@Tag("full")
class ExplorerLiveStoreTest extends PageTest {
  private Path data;
  private Varve service;

  @BeforeEach
  void startService() {
    data = temp.resolve("data");
    service =
        Varve.builder()
            .durability(Durability.LOGGED)
            .compression(Compression.NONE)
            .manualCompaction()
            .open(data);
  }

  @AfterEach
  void stopService() {
    if (service != null) {
      service.close();
    }
  }

  private void fill(int count) {
    IntStream.range(0, count).forEach(i -> service.put(utf8("key-%06d".formatted(i)), utf8("v")));
  }

  private static void findBlock(String key) {
    page.type("#table-key", key);
    page.click("#table-find");
  }

  private static boolean isInView(String selector) {
    return (Boolean)
        page.evaluate(
            """
            (element => {
              const { left, top, height } = element.getBoundingClientRect();
              return element.contains(document.elementFromPoint(left + 4, top + height / 2));
            })(document.querySelector("%s"))"""
                .formatted(selector));
  }

  @Test
  void eachKeyspaceHasItsTypesAndItsShareOfTheSpace() throws IOException {
    Keyspace jobs = service.keyspace("jobs");
    var typed = jobs.typed(Codecs.tuple(Codecs.STRING, Codecs.LONG), Codecs.LONG);
    IntStream.range(0, 2000).forEach(i -> typed.put(Tuple.of("ann", (long) i), 50L + i));
    typed.put(Tuple.of("anna", 1L), 1L);
    jobs.put(utf8("a stray"), utf8("text"));
    service.keyspace("notes").put(utf8("n"), utf8("12345678"));
    service.flush();
    explore(data);
    page.click("#show-keys");
    assertThat(page.texts("#space span").get(0)).startsWith("jobs").endsWith("KiB");

    page.type("#key-type", "string,long");
    page.type("#value-type", "long");
    page.click("#set-types");
    assertThat(page.texts("#entries b")).startsWith("\\&a stray", "ann,0", "ann,1");
    page.click("#entries button");
    assertThat(page.text("#value-note")).contains("not a long");
    page.click("#browse-next");
    page.click("#entries button");
    assertThat(page.text("#value-key") + " " + page.text("#value-text")).isEqualTo("ann,49 99");
    page.screenshot("types");
    page.type("#browse-prefix", "anna");
    page.click("#browse");
    assertThat(page.texts("#entries b")).containsExactly("anna,1");

    page.click("#show-store");
    get("ann,7");
    assertThat(page.text("#answer")).startsWith("ann,7 = 57,");
    page.click("#path button.block");
    assertThat(page.text("#table-blocks .wanted")).endsWith("jobs:ann,7 = 57");
    page.click("#table-close");

    page.choose("#keyspace", "notes");
    get("n");
    assertThat(page.text("#answer")).startsWith("\"n\" = \"12345678\"");
  }

  @Test
  void findingABlockSaysWhichKeyspaceItSearchedAndCanSearchAnother() {
    service.keyspace("a").put(utf8("apple"), utf8("1"));
    service.keyspace("b").put(utf8("berry"), utf8("2"));
    service.flush();
    explore(data);
    page.click(TABLE);
    findBlock("berry");
    assertThat(page.text("#table-note"))
        .startsWith("In the keyspace \"a\"")
        .endsWith("is not in it.");
    page.choose("#table-keyspace", "b");
    findBlock("berry");
    assertThat(page.text("#table-note")).startsWith("In the keyspace \"b\"").endsWith("is in it.");
  }

  @Test
  void aKeyInADamagedBlockLeadsToNoOtherBlock() throws IOException {
    fill(2000);
    service.flush();
    Path table = data.resolve(service.tables().get(0).name());
    try (RandomAccessFile file = new RandomAccessFile(table.toFile(), "rw")) {
      file.seek(100);
      file.write(utf8("damage"));
    }
    explore(data);
    page.click(TABLE);
    findBlock("key-000001");
    assertThat(page.text("#table-note")).endsWith("which is damaged.");
    assertThat(page.count("#table-blocks details[open]")).isZero();
  }

  @Test
  void aWriterOfAscendingKeysFlushesIntoLevel0AndThenMovesTables() {
    service.close();
    service = Varve.builder().durability(Durability.LOGGED).memtableBytes(64 << 10).open(data);
    explore(data);
    fill(30_000);
    page.await(() -> page.text("#history .compact").contains("the writer moved"));
    assertThat(page.texts("#history .flush"))
        .isNotEmpty()
        .allMatch(text -> text.contains(" in L0 "));
  }

  @Test
  void aNewPageOfKeysStartsAtItsTop() {
    fill(200);
    explore(data);
    page.click("#show-keys");
    for (String button : List.of("#browse-next", "#browse-back")) {
      page.evaluate("document.querySelector('#entries').scrollTop = 1e6");
      assertThat(isInView("#entries li")).isFalse();
      page.click(button);
      assertThat(isInView("#entries li")).isTrue();
    }
  }

  @Test
  void aLookupsBlockShowsTheEntryIndexRowAndFilterLineThatItUsed() throws IOException {
    fill(60_000);
    service.flush();
    explore(data);
    String key = "key-041234";
    get(key);
    page.click("#path button.block");
    page.screenshot("block-of-lookup");
    Object used =
        page.evaluate(
            "import('./api.js').then(({ ask }) => ask('get', { key: '%s' })).then(({ steps }) => String(steps.at(-1).probe.partition + 1))"
                .formatted(key));
    assertThat(page.evaluate("document.querySelector('#table-partition').value"))
        .isEqualTo(used)
        .isNotEqualTo("1");
    assertThat(page.text("#table-blocks .wanted")).contains(key);
    assertThat(List.of("#table-blocks .wanted", "#table-index .wanted", "#table-filter .wanted"))
        .allMatch(ExplorerLiveStoreTest::isInView);
  }

  private static Object revision() {
    return page.evaluate(
        "import('./api.js').then(({ ask }) => ask('state')).then((state) => state.revision)");
  }

  @Test
  void anUnwrittenStoreStandsStill() {
    fill(100);
    service.flush();
    fill(100);
    explore(data);
    page.evaluate("document.querySelector('#log ol').scrollTop = 5");
    page.click(TABLE);
    Object before = revision();
    page.evaluate("performance.clearResourceTimings()");
    page.await(
        () ->
            (Boolean)
                page.evaluate(
                    "performance.getEntriesByType('resource').some(r => r.name.endsWith('state'))"));
    page.settle();
    assertThat(revision()).as("it has looked for expired keys").isNotEqualTo(before);
    assertThat(page.text("#table-note")).isEmpty();
    assertThat(page.evaluate("document.querySelector('#log ol').scrollTop")).isEqualTo(5L);
  }

  @Test
  void deletedFilesAreLetGoOnceNoPageIsOpen() {
    assumeTrue(Files.isDirectory(Path.of("/proc/self/fd")));
    fill(100);
    service.flush();
    explore(data);
    get("key-000001");
    List<String> old = service.tables().stream().map(TableInfo::name).toList();
    page.leave();
    service.put(utf8("key-000001"), utf8("newer"));
    service.compact();
    assertThat(holds(old.get(0))).isTrue();
    page.await(() -> !holds(old.get(0)));

    page.open(explorer.address());
    get("key-000001");
    assertThat(page.text("#answer")).contains("newer");
  }

  /** Whether this process, which the explorer runs in, has the file open or mapped. */
  private boolean holds(String table) {
    String path = data.resolve(table).toString();
    try {
      return Files.readString(Path.of("/proc/self/maps")).contains(path)
          || Stream.of(new File("/proc/self/fd").listFiles())
              .anyMatch(link -> targetOf(link.toPath()).startsWith(path));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String targetOf(Path link) {
    try {
      return Files.readSymbolicLink(link).toString();
    } catch (IOException closedMeanwhile) {
      return "";
    }
  }

  @Test
  void twoSpacesStayTwo() {
    service.put(utf8("a  b"), utf8("c  d"));
    explore(data);
    get("a  b");
    assertThat((String) page.evaluate("document.querySelector('#answer').innerText"))
        .startsWith("\"a  b\" = \"c  d\"");
  }

  @Test
  void itSaysThatTheChosenKeyspaceHasBeenDropped() {
    service.keyspace("a").put(utf8("apple"), utf8("1"));
    service.keyspace("b").put(utf8("berry"), utf8("2"));
    explore(data);
    page.click("#show-keys");
    service.dropKeyspace("a");
    page.await(() -> page.texts("#entries b").equals(List.of("berry")));
    assertThat(page.text("#status")).contains("\"a\" has been dropped", "now shows \"b\"");
  }

  @Test
  void itSaysThatTheViewIsOldWhileFollowIsOff() {
    fill(1);
    explore(data);
    page.click("#follow");
    get("new");
    assertThat(page.count("body.old")).isZero();
    service.put(utf8("new"), utf8("1"));
    page.await(() -> page.count("body.old") == 1);
    assertThat(isInView("#old")).isTrue();
    assertThat(page.text("#answer")).contains("is absent");
    page.click("#follow");
    page.await(() -> page.count("body.old") == 0 && page.text("#answer").contains("= \"1\""));
  }
}
