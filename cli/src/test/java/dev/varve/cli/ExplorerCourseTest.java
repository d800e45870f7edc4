package dev.varve.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.cli.experiment.KeyGenerator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The lessons in the page, beside the store. */
@Tag("full")
class ExplorerCourseTest extends PageTest {
  private static final Path LESSONS = Path.of("../docs/course");
  private static final List<Window> WINDOWS = List.of(new Window(1280, 720), new Window(1024, 768));

  private record Window(int width, int height) {}

  static List<String> lessons() throws IOException {
    try (Stream<Path> files = Files.list(LESSONS)) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(name -> name.matches("\\d+-.*\\.md"))
          .map(name -> name.replace(".md", ""))
          .sorted()
          .toList();
    }
  }

  private void openCourse() {
    explore();
    page.click("#show-course");
  }

  private static void start(String lesson) {
    page.choose("#lessons", lesson);
    page.click("#start-lesson");
    page.evaluate(
        "document.querySelectorAll('#lesson details').forEach(answer => answer.open = true)");
  }

  private static void runUpTo(String command) {
    assertThat(page.texts("#lesson .step button")).contains(command);
    String next;
    do {
      next = page.text("#lesson .step button.primary");
      page.click("#lesson .step button.primary");
    } while (!next.equals(command));
  }

  /** The text of each such element that is wider than its box. */
  private static List<?> cutOff(String selector) {
    return (List<?>)
        page.evaluate(
            "[...document.querySelectorAll('%s')].filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.textContent)"
                .formatted(selector));
  }

  @ParameterizedTest
  @MethodSource("lessons")
  void aLessonPrintsWhatItsTextHasAndAllOfItCanBeRead(String lesson) throws IOException {
    openCourse();
    start(lesson);
    assertThat(page.text("#lesson")).contains("Predict.").doesNotContain("<details", "<sup");
    for (int step = page.count("#lesson .step"); step > 0; step--) {
      page.click("#lesson .step button.primary");
      for (Window window : WINDOWS) {
        page.resize(window.width, window.height);
        assertThat(
                cutOff(
                    "html, .card, .card h2, #recent ol, #axis span, .stop *, #lesson, #lesson pre"))
            .as("what is cut off in %s", window)
            .isEmpty();
      }
    }
    List<String> commands = page.texts("#lesson .step button");
    List<String> outputs = page.texts("#lesson .step pre");
    String text = Files.readString(LESSONS.resolve(lesson + ".md"));
    assertThat(
            IntStream.range(0, commands.size())
                .mapToObj(i -> "varve> " + commands.get(i) + "\n" + outputs.get(i)))
        .hasSizeGreaterThan(3)
        .allMatch(text::contains);
    assertThat(String.join("", outputs)).isNotBlank();

    assertThat(page.count("#left-lesson:not([hidden])")).isZero();
    for (Window window : WINDOWS) {
      page.resize(window.width, window.height);
      page.screenshot("lesson-" + lesson + "-" + window.width);
    }
  }

  @Test
  void aLessonStopsPlayAndSaysWhenTheStoreHasLeftIt() throws IOException {
    openCourse();
    page.click("#play");
    start("2-memtable");
    assertThat(page.count("#play:checked")).isZero();
    runUpTo("fill 130");
    get("pear");
    assertThat(page.count("#left-lesson:not([hidden])")).isZero();

    page.click("#flush");
    assertThat(page.text("#left-lesson:not([hidden])")).contains("has left the lesson");
    runUpTo("step");
    page.reload();
    assertThat(page.text("#left-lesson:not([hidden])")).contains("has left the lesson");
    page.screenshot("left-lesson");

    start("2-memtable");
    assertThat(page.count("#left-lesson:not([hidden])")).isZero();
    put("fig", "1");
    assertThat(page.text("#left-lesson:not([hidden])")).contains("has left the lesson");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "5-table-filter|false-positive|?\" is absent, 1 block read",
        "6-read-path|explain puma --no-filters|\"puma\" is absent, 3 blocks read",
        "9-snapshots|get ada|\"ada\" = \"40\", ",
        "9-snapshots|snapshot get ada|\"ada\" = \"100\" at the snapshot",
        "11-range-filter|explain --prefix otter-55|\"otter-55\" starts 0 keys"
      })
  void thePanelShowsTheLessonsLookup(String lesson, String command, String answer)
      throws IOException {
    openCourse();
    get("earlier");
    start(lesson);
    assertThat(page.text("#answer")).doesNotContain("earlier");
    assertThat(page.count("#path li")).isZero();
    runUpTo(command);
    assertThat(page.text("#answer")).contains(answer);
    page.screenshot("lookup-" + lesson);
  }

  @Test
  void aMessageComesIntoViewWhenThePageIsScrolled() {
    openCourse();
    page.resize(1024, 768);
    page.evaluate("scrollTo(0, 1000)");
    assertThat(page.evaluate("scrollY > 50")).isEqualTo(true);
    page.click("#lesson .step button");
    assertThat(page.text("#status")).contains("start this lesson first");
    assertThat(page.evaluate("document.querySelector('#status').getBoundingClientRect().top > -1"))
        .isEqualTo(true);
  }

  @Test
  void aCrashSaysThatTheSnapshotIsGone() {
    explore();
    put("a", "1");
    page.click("#snapshot");
    page.click("#crash");
    assertThat(page.text("#status")).contains("Replayed 1 record", "The snapshot is gone");
  }

  @Test
  void aStepDropsWhatAReleasedSnapshotKeptAndAPlayedFillGoesOn() {
    explore();
    put("a", "1");
    page.click("#snapshot");
    put("a", "2");
    page.click("#compact");
    page.click("#snapshot");
    assertThat(page.text("#space-amplification")).isEqualTo("2.00×");
    page.click("#step");
    assertThat(page.text("#space-amplification")).isEqualTo("1.00×");

    page.type("#fill-count", "60");
    page.click("#play");
    page.click("#fill");
    page.await(() -> page.text("#memtable").contains(KeyGenerator.key(59)));
  }

  @Test
  void theBarsOfFourFiltersCanBeToldApart() throws IOException {
    exploreAfter("fill 2000\ncompact\n");
    for (String bits : List.of("2", "20", "10")) {
      page.type("#bits-per-key", bits);
      page.click("#refilter");
    }
    page.click("#ribbon");
    page.click("#refilter");
    page.screenshot("bars");
    List<Long> pixels =
        ((List<?>)
                page.evaluate("[...document.querySelectorAll('#bars i')].map(e => e.offsetWidth)"))
            .stream().map(Long.class::cast).sorted().toList();
    assertThat(pixels).as("no filters, and the four").hasSize(5);
    for (int i = 0; i < pixels.size(); i++) {
      assertThat(pixels.get(i) - (i == 0 ? 0 : pixels.get(i - 1)))
          .as("%s", pixels)
          .isGreaterThan(8);
    }
  }
}
