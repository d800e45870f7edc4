package dev.varve.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * What the tests of the explorer's page share. They leave screenshots in {@code
 * target/screenshots}.
 */
abstract class PageTest {
  static final String TABLE = ".table:not(.gone)";

  static Browser page;

  @TempDir Path temp;
  RunningExplorer explorer;

  /**
   * Once for a class, but not in a {@code @BeforeAll}: a skip there would report no tests at all.
   */
  @BeforeEach
  void startBrowser() {
    if (page == null) {
      page = Browser.start();
    }
  }

  @AfterAll
  static void stopBrowser() {
    if (page != null) {
      page.close();
      page = null;
    }
  }

  void explore(Object... args) {
    explorer = new RunningExplorer(args);
    page.resize(1280, 720);
    page.open(explorer.address());
  }

  void exploreAfter(String script) throws IOException {
    explore("--script", Files.writeString(temp.resolve("class.varve"), script));
  }

  @AfterEach
  void thePageHadNoErrorAndFetchedNothingElse() {
    if (page == null) {
      return; // The test was skipped.
    }
    try (RunningExplorer running = explorer) {
      assertThat(page.complaints()).isEmpty();
      assertThat(
              (List<?>) page.evaluate("performance.getEntriesByType('resource').map(r => r.name)"))
          .isNotEmpty()
          .allMatch(url -> url.toString().startsWith(running.address().toString()));
    } finally {
      page.leave();
      page.complaints();
    }
  }

  static void put(String key, String value) {
    page.type("#write-key", key);
    page.type("#write-value", value);
    page.click("#put");
  }

  static void get(String key) {
    page.type("#read-key", key);
    page.click("#get");
  }

  /** The browser logs each refusal as a failed request. */
  static void expectRefusals() {
    assertThat(page.complaints())
        .isNotEmpty()
        .allMatch(complaint -> complaint.contains("status of 400"));
  }
}
