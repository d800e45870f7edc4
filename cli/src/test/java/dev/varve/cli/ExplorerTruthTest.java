package dev.varve.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.cli.experiment.KeyGenerator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/**
 * The page never shows what is not so: no stale panel, no lost input, no figure without its reason.
 */
@Tag("full")
class ExplorerTruthTest extends PageTest {
  @Test
  void putsTypedDuringAReplayAreEachWrittenOnce() throws IOException {
    exploreAfter("fill 30\n");
    page.evaluate(
        """
        (() => {
          const box = (id) => document.getElementById(id);
          box("crash").click();
          for (const key of ["x", "y"]) {
            box("write-key").value = box("write-value").value = key;
            box("put").click();
          }
        })()""");
    page.settle();
    assertThat(page.texts("#log li")).containsExactly("\"x\" = \"x\"", "\"y\" = \"y\"");
  }

  @Test
  void theFollowedKeyStaysUntilAGetIsRefusedAndThenNoAnswerDoes() throws IOException {
    exploreAfter("put a 1\n");
    get("a");
    page.type("#read-key", "half-typed");
    put("a", "2");
    assertThat(page.text("#answer")).startsWith("\"a\" = \"2\"");
    get("a\\b\\\\");
    expectRefusals();
    put("a", "3");
    assertThat(page.text("#answer")).startsWith("No answer").contains("backslash");
    assertThat(page.count("#path li")).isZero();
  }

  @Test
  void compareForgetsAnotherKeyspaceAndTheAxisFollowsTheZoom() throws IOException {
    exploreAfter("fill 3000\nfill 20 -k other\ncompact\n");
    page.click("#compare");
    assertThat(page.count("#bars li")).isEqualTo(2);
    page.choose("#keyspace", "other");
    assertThat(page.count("#bars li")).isZero();

    String first = page.text("#first-key");
    page.tabTo("#zoom");
    page.press(Keys.ARROW_RIGHT, Keys.ARROW_RIGHT, Keys.ARROW_RIGHT, Keys.ARROW_RIGHT);
    // A late scroll event blanks the labels again, so the ones that were awaited are checked.
    List<String> ends = new ArrayList<>();
    page.await(
        () -> {
          ends.clear();
          ends.addAll(page.texts("#first-key, #last-key"));
          return ends.stream().allMatch(label -> label.startsWith("about "));
        });
    assertThat(ends.get(0)).isGreaterThan("about " + first).isLessThan(ends.get(1));
  }

  @Test
  void aSecondTabsWritesShowInTheFirst() {
    explore();
    get("k");
    page.inAnotherTab(() -> put("k", "v"));
    page.await(() -> page.text("#answer").startsWith("\"k\" = \"v\""));
  }

  @Test
  void bitsThatDifferFromThoseAskedForAreExplainedBesideTheOldBar() throws IOException {
    exploreAfter("fill 75\n");
    page.type("#bits-per-key", "2");
    page.click("#refilter");
    assertThat(page.texts("#bars li span:first-child")).hasSize(3).endsWith("2 asked, 6.8 stored");
    page.type("#bits-per-key", "0");
    page.click("#refilter");
    assertThat(page.text("#bars-note")).contains("whole number of 512-bit lines");
  }

  @Test
  void eachStepIsExplainedAndManyProbesStayLargeAndInView() throws IOException {
    exploreAfter("fill 5\ncompact\nrefilter 64\nput z 1\n");
    for (int i = 0; !page.text("#probe figcaption").contains("fall on the same bit"); i++) {
      assertThat(i).isLessThan(50);
      get(KeyGenerator.key(i));
    }
    page.screenshot("many-probes");
    assertThat(page.count("#tested i"))
        .isEqualTo(24)
        .isGreaterThan(page.count("#probe .bits .probed"));
    assertThat(page.text("#probe figcaption")).containsPattern("Line \\d+ of partition 1 of 1");
    assertThat(
            page.evaluate(
                "[...document.querySelectorAll('#tested i')].every(i => parseFloat(getComputedStyle(i).fontSize) >= 24 && (r => document.elementFromPoint(r.x + 4, r.bottom - 4))(i.getBoundingClientRect()) === i)"))
        .isEqualTo(true);

    page.click("#path .stop");
    assertThat(page.text("#probe figcaption"))
        .contains("A memtable has a small Bloom filter of its own");
  }

  @Test
  void aFilterPartitionPastTheEndGivesTheLast() throws IOException {
    explore("--memtable", "1MiB");
    page.type("#fill-count", "8000");
    page.click("#fill");
    page.click("#flush");
    page.click(TABLE);
    page.type("#table-partition", "99");
    page.press(Keys.TAB);
    assertThat(page.evaluate("document.querySelector('#table-partition').value")).isEqualTo("3");
    assertThat(page.count("#table-filter canvas")).isPositive();
  }

  @Test
  void thePlainFilterTakesAPhraseWholeAndOutlivesARefusal() {
    explore();
    page.click("#show-bloom");
    String stranger = page.texts("#toy-strangers button").get(0);
    for (String word : List.of("ice cream", stranger)) {
      page.type("#toy-word", word);
      page.click("#toy-add");
    }
    assertThat(page.texts("#toy-words button")).containsExactly("ice cream", stranger);
    assertThat(page.texts("#toy-strangers button")).doesNotContain(stranger);

    page.type("#toy-hashes", "99");
    page.type("#toy-word", "refused");
    page.click("#toy-add");
    expectRefusals();
    page.type("#toy-hashes", "3");
    page.type("#toy-word", "ice cream");
    page.click("#toy-ask");
    assertThat(page.count("#toy-answer[data-answer=PRESENT]")).isEqualTo(1);
    assertThat(page.count("#toy-words button")).isEqualTo(2);
  }
}
