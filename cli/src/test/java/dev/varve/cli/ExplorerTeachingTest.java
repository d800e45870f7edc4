package dev.varve.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.cli.experiment.KeyGenerator;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a teacher shows with the page. */
@Tag("full")
class ExplorerTeachingTest extends PageTest {
  @Test
  void aSnapshotKeepsWhatARangeDeletionHides() throws IOException {
    exploreAfter("put ada 1\nput bob 2\nflush\n");
    page.click("#snapshot");
    page.type("#write-key", "a");
    page.click("#delete-prefix");
    page.click("#compact");
    assertThat(page.text("#history li:first-child")).endsWith("because you asked for it");
    get("ada");
    assertThat(page.text("#answer")).contains("is absent");
    page.click("#at-snapshot");
    assertThat(page.text("#answer")).startsWith("\"ada\" = \"1\" at the snapshot");
    page.click(".table.ranges:not(.gone)");
    assertThat(page.texts("#table-blocks mark"))
        .containsExactly("deleted by a range, but the snapshot sees it");
    page.click("#table-close");
    page.click("#snapshot");
    page.click("#compact");
    assertThat(page.text("#space-amplification")).isEqualTo("1.00×");
  }

  @Test
  void ribbonProbesPrefixScansAndLargeValuesAreShown() throws IOException {
    exploreAfter("fill 100\nflush\nfill 100\nflush\n");
    page.type("#read-key", "mm-");
    page.click("#scan");
    assertThat(page.text("#answer")).endsWith("starts 0 keys, 2 blocks read");
    page.click("#ribbon");
    page.click("#prefixes");
    page.click("#refilter");
    assertThat(page.text("#answer")).endsWith("starts 0 keys, 0 blocks read");

    get(KeyGenerator.key(0));
    assertThat(page.texts("#tested p"))
        .hasSize(2)
        .map(line -> line.replaceAll("[^01]", ""))
        .containsOnly(page.texts("#tested p").get(0).replaceAll("[^01]", ""));
    assertThat(page.text("#probe figcaption")).startsWith("The two are equal");
    page.screenshot("ribbon");

    page.type("#write-key", "photo");
    page.click("#put-large");
    page.click("#flush");
    get("photo");
    assertThat(page.text("#answer")).endsWith(".blob");
    assertThat(page.count(".table.blobs")).isEqualTo(1);
  }

  @Test
  void aScanShowsTheRangeFiltersThatItAskedAndWhereATombstoneIs() throws IOException {
    exploreAfter("fill 600\nflush\ndelete otter- --prefix\nflush\n");
    page.type("#read-key", "lynx-55x");
    page.click("#scan");
    assertThat(page.text("#answer")).matches(".*, [5-9] blocks read");
    page.click("#ranges");
    page.click("#refilter");
    assertThat(page.texts("#path .tested")).filteredOn("range filter"::equals).hasSize(5);
    assertThat(page.text("#answer")).endsWith("starts 0 keys, 1 block read");
    assertThat(page.text("#probe figcaption")).startsWith("The range filter said \"maybe\"");
    page.click("#path [data-verdict=FILTERED]");
    assertThat(page.text("#probe figcaption")).startsWith("The range filter says that no key");
    page.screenshot("range-filter");

    page.type("#read-key", "otter-");
    page.click("#scan");
    assertThat(page.texts("#path .verdict"))
        .doesNotContain("found")
        .contains("no live entry", "not there; has a range tombstone");
  }

  @Test
  void overwritesAndDeletionsRaiseSpaceAmplification() throws IOException {
    exploreAfter("fill 300\nflush\n");
    page.choose("#fill-mode", "OVERWRITE");
    page.click("#fill");
    assertThat(page.text("#space-amplification")).isEqualTo("1.50×");
    page.choose("#fill-mode", "DELETE");
    page.click("#fill");
    assertThat(page.text("#space-amplification")).isEqualTo("4.00×");
  }

  @Test
  void thePlainFilterReachesTheSizesOfTheCourse() throws IOException {
    explore();
    page.click("#show-bloom");
    page.type("#toy-bits", "4000");
    page.type("#toy-hashes", "7");
    IntStream.range(0, 4).forEach(i -> page.click("#toy-many"));
    assertThat(page.text("#toy-count")).startsWith("400 words").contains("of 4000 bits");
    page.screenshot("bloom-large");
  }

  @Test
  void playLeavesTheFocusAloneAndAPausedFillShowsHowFarItIs() throws IOException {
    exploreAfter("fill 300\nflush\n");
    get(KeyGenerator.key(0));
    page.type("#fill-count", "5000");
    page.click("#play");
    page.evaluate(
        "document.querySelector('#fill').click(), document.querySelector('#path li:last-child .stop').focus()");
    page.await(() -> page.count(TABLE) > 1);
    assertThat(page.count("#path .stop:focus")).isEqualTo(1);
    page.click("#play");
    page.await(
        () ->
            page.text("#work:not([hidden])")
                .matches("\\s*[\\d,]+ of 5,000 keys; tick Play to go on\\s*"));
  }

  @Test
  void aReloadKeepsTheViewAndTheLookup() throws IOException {
    exploreAfter("put a 1\n");
    get("a");
    page.click("#show-bloom");
    page.reload();
    assertThat(page.count("#bloom:not([hidden])")).isEqualTo(1);
    assertThat(page.text("#answer")).startsWith("\"a\" = \"1\"");
  }

  @Test
  void nothingRunsOffANarrowWindow() throws IOException {
    exploreAfter("fill 3000\nstep --all\nput k v -k other\n");
    page.resize(640, 900);
    page.click("#false-positive");
    page.click("#compare");
    for (String control :
        List.of(
            "#show-store",
            "#show-keys",
            "#show-bloom",
            "#show-course",
            "#show-store",
            "#path button.block")) {
      page.click(control);
      assertThat(
              (List<?>)
                  page.evaluate(
                      "[...document.querySelectorAll('html, dialog[open], .card')].filter(e => e.scrollWidth > e.clientWidth + 1 || e.getBoundingClientRect().right > 640).map(e => e.id)"))
          .as(control)
          .isEmpty();
      page.screenshot("narrow-" + control.replaceAll(".*\\W", ""));
    }
  }
}
