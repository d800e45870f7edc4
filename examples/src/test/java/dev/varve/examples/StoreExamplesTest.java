package dev.varve.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Varve;
import java.nio.file.Files;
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
  void aStandbyInAnotherProcessFollowsAndARestoreStopsBeforeTheMistake() throws Exception {
    assertThat(outputOf(Java.start(dir, Replication.class.getName())))
        .containsExactly(
            "standby: 100 orders",
            "standby: 101 orders",
            "standby: 0 orders",
            "restored: 101 orders");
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

  @Test
  void theDocumentStoreFindsByTwoFieldsAndKeepsItsIndexInStep() throws Exception {
    Files.writeString(
        dir.resolve("packages.tsv"),
        """
        maven\t{"Section":"java","Architecture":"all"}
        gcc\t{"Section":"devel","Architecture":"arm64"}
        jdk\t{"Section":"java","Architecture":"arm64"}
        ant\t{"Section":"java","Architecture":"all"}
        """);
    assertThat(
            outputOf(
                Java.start(
                    dir,
                    DocumentStore.class.getName(),
                    "data",
                    "packages.tsv",
                    "Section=java",
                    "Architecture=all")))
        .containsExactly("ant", "maven");
    try (Varve db = Varve.open(dir.resolve("data"))) {
      DocumentStore store = new DocumentStore(db);
      store.set("jdk", "Section", "devel");
      assertThat(store.find("Architecture", "arm64", "Section", "devel"))
          .containsExactly("gcc", "jdk");
      assertThat(store.find("Architecture", "arm64", "Section", "java")).isEmpty();
    }
  }
}
