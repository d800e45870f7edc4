package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Varve;
import dev.varve.api.Durability;
import dev.varve.api.FilterPolicy;
import dev.varve.cli.experiment.KeyGenerator;
import dev.varve.filter.BloomFilter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The main things that the page does. */
class ExplorerPageTest extends PageTest {
  @Test
  void dataFlushesAndMergesAStepAtATime() throws IOException {
    explore();
    page.screenshot("empty");
    put("pear", "1");
    put("apple", "2");
    page.click("#delete");
    assertThat(page.texts("#log li"))
        .containsExactly("\"pear\" = \"1\"", "\"apple\" = \"2\"", "\"apple\" deleted");
    assertThat(page.texts("#memtable li"))
        .containsExactly("#3 \"apple\" deleted", "#2 \"apple\" = \"2\"", "#1 \"pear\" = \"1\"");
    assertThat(page.text("#space-amplification")).isEqualTo("3.00×");

    page.type("#fill-count", "135");
    for (int flushes = 1; flushes <= 5; flushes++) {
      page.click("#fill");
      assertThat(page.count("#frozen li")).isPositive();
      assertThat(page.count(TABLE)).isEqualTo(flushes - 1);
      page.click("#step");
      assertThat(page.count("#frozen li")).isZero();
    }
    assertThat(page.text("#step")).isEqualTo("Step: compact 5 tables");
    assertThat(page.count(".table.next")).isEqualTo(5);
    assertThat(page.text("#read-amplification")).isEqualTo("5");
    String writtenBefore = page.text("#write-amplification");
    page.screenshot("before-compaction");

    page.click("#step");
    assertThat(page.text("#history li:first-child")).startsWith("merged 5 tables in L0");
    assertThat(page.texts("#run-names span")).containsExactly("L6");
    assertThat(page.text("#write-amplification")).isGreaterThan(writtenBefore);
    assertThat(page.text("#space-amplification")).isEqualTo("1.00×");
  }

  @Test
  void aCrowdedLevel0LeavesTheLastLevelInView() throws IOException {
    exploreAfter("fill 3000\ncompact\nfill 2400\n");
    page.screenshot("crowded");
    assertThat(page.count("#run-names span")).isGreaterThan(12);
    assertThat(
            page.evaluate(
                "(s => s.scrollHeight - s.clientHeight)(document.querySelector('#strata'))"))
        .isEqualTo(0L);
  }

  @Test
  @Tag("full")
  void playTakesTheStepsByItself() {
    explore("--memtable", "2KiB");
    page.type("#fill-count", "300");
    page.click("#play");
    page.click("#fill");
    page.await(() -> page.text("#history").contains("merged"));
    page.click("#play");
    assertThat(page.texts("#run-names span")).contains("L6");
  }

  @Test
  void aGetShowsItsPathAndARealFalsePositive() throws IOException {
    exploreAfter("fill 12000\nstep --all\nfill 1300\nstep --all\nfill 330\nstep\n");
    get(KeyGenerator.key(0));
    assertThat(page.text("#answer")).startsWith("\"" + KeyGenerator.key(0) + "\" = \"v1\"");
    assertThat(page.texts("#path .verdict")).endsWith("found").contains("filter said no");
    page.click("#path button[data-verdict=FILTERED]");
    assertThat(page.count("#probe .bits i")).isEqualTo(512);
    assertThat(page.count("#probe i.probed.clear")).isPositive();

    page.click("#false-positive");
    assertThat(page.text("#answer")).contains("is absent, 1 block read");
    assertThat(page.count(".table[data-verdict=FALSE_POSITIVE]")).isEqualTo(1);
    assertThat(page.count("#probe i.probed.set")).isPositive();
    assertThat(page.count("#probe i.probed.clear")).isZero();
    page.click("#compare");
    page.screenshot("explorer");
    page.resize(1440, 810);
    page.screenshot("readme");

    page.click("#use-filters");
    // A key can fall between two tables of a run.
    long missed =
        page.texts("#path .verdict").stream().filter(text -> text.contains("outside")).count();
    assertThat(page.text("#answer"))
        .contains((page.count("#run-names span") - missed) + " blocks read");
    assertThat(page.count("#path i")).isZero();
  }

  @Test
  void fewerBitsPerKeyCostMoreBlocksOnTheSameTree() throws IOException {
    exploreAfter("fill 2000\nstep --all\nfill 200\nflush\n");
    List<String> tables = page.texts(TABLE);
    page.click("#compare");
    page.type("#bits-per-key", "3");
    page.click("#refilter");
    List<Integer> blocks =
        page.texts("#bars b").stream().map(text -> Integer.valueOf(text.replace(",", ""))).toList();
    assertThat(blocks).hasSize(3);
    assertThat(blocks.get(2)).isBetween(5 * blocks.get(1), blocks.get(0) / 2);
    assertThat(page.texts(TABLE)).isEqualTo(tables);
  }

  @Test
  void aCrashInMidWriteTearsOnlyANewWriteAndNamesIt() throws IOException {
    exploreAfter("put a 1\nput b 2\ndelete a\n");
    page.click("#torn");
    // The replay's last state lasts a second, which polling could miss.
    page.evaluate(
        """
        new MutationObserver(() => (window.seen ??= []).push(
          [...document.querySelectorAll('#log .replayed, #log .torn')].map(e => e.textContent).join('; ')
        )).observe(document.querySelector('#log'), { subtree: true, attributes: true })""");
    page.evaluate("document.querySelector('#crash').click()");
    page.await(
        () ->
            ((List<?>) page.evaluate("window.seen ?? []"))
                .contains("\"a\" = \"1\"; \"b\" = \"2\"; \"a\" deleted; torn tail"));
    page.screenshot("replay");
    get("b");
    assertThat(page.text("#answer")).startsWith("\"b\" = \"2\"");
    assertThat(page.text("#history")).contains("in the middle of a put of \"half-written\"");
    for (String key : List.of("a", "half-written")) {
      get(key);
      assertThat(page.text("#answer")).contains("is absent");
    }
  }

  @Test
  void thePlainFilterFillsUpAndErrs() throws IOException {
    explore();
    page.click("#show-bloom");
    page.type("#toy-word", "cat");
    page.click("#toy-add");
    assertThat(page.count("#toy-grid .set"))
        .isEqualTo((int) Arrays.stream(BloomFilter.of(128, 3).positions("cat")).distinct().count());
    assertThat(page.count("#toy-strangers [data-answer=FALSE_POSITIVE]")).isZero();
    for (int i = 0; i < 6; i++) {
      page.click("#toy-more");
    }
    int fooled = page.count("#toy-strangers [data-answer=FALSE_POSITIVE]");
    page.click("#toy-strangers [data-answer=FALSE_POSITIVE]");
    assertThat(page.text("#toy-answer")).contains("a false positive");
    page.screenshot("bloom");

    page.type("#toy-bits", "512");
    page.press(Keys.TAB);
    assertThat(page.count("#toy-grid i")).isEqualTo(512);
    assertThat(page.count("#toy-strangers [data-answer=FALSE_POSITIVE]")).isLessThan(fooled);
  }

  @Test
  void aTableShowsItsRangeTombstones() throws IOException {
    exploreAfter(
        "fill 1000\ncompact\ndelete c --prefix\nput dog 1\nflush\ndelete m --prefix\nflush\n");
    page.click(".table[title*='0 keys, 1 range tombstone']");
    assertThat(page.text("#table-blocks")).contains("\"m\" up to \"n\" deleted");
    assertThat(page.count("#table-filter canvas")).isZero();
    page.click("#table-close");

    page.click(".table[title*='1 key, 1 range tombstone']");
    assertThat(page.texts("#table-sizes span"))
        .map(share -> share.replaceFirst("\\s*\\d+ B$", ""))
        .containsExactly(
            "stamp", "data blocks", "index", "filter", "range tombstones", "properties", "footer");
    assertThat(page.count("#table-index li"))
        .isEqualTo(page.count("#table-blocks details"))
        .isEqualTo(2);
    page.screenshot("range-tombstones");
  }

  @Test
  void keysAndValuesStayText() throws IOException {
    String markup = "<img src=x onerror=alert(1)><u>";
    exploreAfter("put k v -k '" + markup + "'\n");
    put(markup, markup);
    assertThat(page.text("#memtable")).contains(markup);
    page.click("#flush");
    get(markup);
    page.click(TABLE);
    assertThat(page.text("#table-blocks")).contains(markup);
    page.click("#table-close");
    page.click("#show-bloom");
    page.type("#toy-word", "<u>x</u>");
    page.click("#toy-add");
    assertThat(page.text("#toy-words")).isEqualTo("<u>x</u>");
    assertThat(page.count("img[src=x], u")).isZero();
  }

  @Test
  void worksByKeyboard() throws IOException {
    exploreAfter("fill 1000\nstep --all\n");
    page.tabTo("#write-key");
    page.press("k", Keys.TAB, "v", Keys.ENTER);
    page.tabTo("#flush");
    page.press(Keys.SPACE);
    page.tabTo(".table");
    page.press(Keys.ARROW_UP, Keys.ARROW_DOWN, Keys.HOME, Keys.ARROW_RIGHT);
    String focused = page.text(".table:focus");
    page.press(Keys.ENTER);
    assertThat(page.text("dialog[open] h2")).endsWith(focused);
    assertThat(page.count("#table-index li"))
        .isEqualTo(page.count("#table-blocks details"))
        .isGreaterThan(1);
    assertThat(page.count("#table-filter canvas")).isPositive();
    page.screenshot("table");
    page.press(Keys.ESCAPE);
    assertThat(page.text(".table:focus")).isEqualTo(focused);
    page.tabTo("#read-key");
    page.press("k", Keys.ENTER);
    assertThat(page.text("#answer")).startsWith("\"k\" = \"v\"");
  }

  @Test
  @Tag("full")
  void aStoreOfAThousandTablesStaysUsable() throws IOException {
    Path data = temp.resolve("data");
    int tables;
    try (Varve db = Varve.builder().durability(Durability.UNLOGGED).manualCompaction().open(data)) {
      IntStream.range(0, 80_000)
          .forEach(i -> db.put(KeyGenerator.key(i).getBytes(UTF_8), ("v" + i).getBytes(UTF_8)));
    }
    try (Varve db =
        Varve.builder()
            .memtableBytes(1500)
            .filter(FilterPolicy.bloom(8))
            .manualCompaction()
            .open(data)) {
      db.compact();
      db.put("ant".getBytes(UTF_8), new byte[0]);
      db.flush();
      tables = db.tables().size();
    }
    explore(data);
    assertThat(page.count(TABLE)).isEqualTo(tables).isGreaterThan(1000);
    assertThat(page.count("#controls[hidden]")).isEqualTo(1);
    page.click("#false-positive");
    assertThat(page.count(".table[data-verdict=FALSE_POSITIVE]")).isEqualTo(1);
    page.screenshot("thousand-tables");

    page.tabTo("#zoom");
    page.press(Keys.END);
    page.tabTo(".table");
    page.press(Keys.ARROW_DOWN, Keys.END, Keys.ARROW_LEFT);
    assertThat((Long) page.evaluate("document.activeElement.offsetWidth")).isGreaterThan(24);
    page.click(".table:focus");
    assertThat(page.text("#table-blocks")).contains("zebra-");
  }
}
