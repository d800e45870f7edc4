package dev.varve.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the examples as a user would: each in a JVM of its own. */
class StoreExamplesTest {
  @TempDir Path dir;

  private static List<String> outputOf(Process process) throws InterruptedException {
    List<String> lines =
        process
            .inputReader(UTF_8)
            .lines()
            .filter(line -> !line.contains("torn") && !line.contains("dev.varve"))
            .toList();
    assertThat(process.waitFor()).as("%s", lines).isZero();
    return lines;
  }

  @Test
  void theQueueLosesNothingWhenKilledAndRepeatsNoFinishedJob() throws Exception {
    Process killed = Java.start(dir, WorkQueue.class.getName());
    assertThat(killed.inputReader(UTF_8).lines().anyMatch("finished job 200"::equals)).isTrue();
    killed.destroyForcibly().waitFor();

    assertThat(outputOf(Java.start(dir, WorkQueue.class.getName())))
        .doesNotContain("finished job 200")
        .endsWith("2000 results, 0 waiting");
  }

  @Test
  void sessionsAreUniqueAndExpire() throws Exception {
    assertThat(outputOf(Java.start(dir, SessionStore.class.getName(), "sessions")))
        .containsExactly(
            "session of ada",
            "second login allowed: false",
            "expired session found: false",
            "login after expiry allowed: true");
  }
}
