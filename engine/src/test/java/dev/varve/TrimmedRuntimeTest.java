package dev.varve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.lang.module.ModuleFinder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The engine needs no module of the JDK but {@code java.base}. */
class TrimmedRuntimeTest {
  @TempDir Path dir;

  private List<String> run(String... options) throws Exception {
    return ChildJvm.run(ChildJvm.command(List.of(options), Application.class, dir))
        .lines()
        .toList();
  }

  private static void assertOnlyJmxIsRefused(List<String> output) {
    assertThat(output).hasSize(3);
    assertThat(output.get(1)).isEqualTo("read value");
    assertThat(output.get(2)).startsWith("jmx needs the module java.management");
  }

  @Test
  void onTheClassPath() throws Exception {
    assertOnlyJmxIsRefused(run("--limit-modules=java.base"));
  }

  @Test
  void jmxNeedsOnlyTheStandardManagementModule() throws Exception {
    assertThat(run("--limit-modules=java.management")).endsWith("read value", "published");
  }

  @Test
  void onTheModulePath() throws Exception {
    // The tests share a package with the engine, so the application is patched into its module.
    Path tests =
        Path.of(Application.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    String modules =
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(TrimmedRuntimeTest::isModuleOfTheEngine)
            .collect(Collectors.joining(File.pathSeparator));
    List<String> output =
        run(
            "--module-path=" + modules,
            "--limit-modules=dev.varve.engine",
            "--add-modules=dev.varve.engine",
            "--patch-module=dev.varve.engine=" + tests);
    assertThat(output).startsWith("named module: true");
    assertOnlyJmxIsRefused(output);
  }

  private static boolean isModuleOfTheEngine(String entry) {
    return !entry.isEmpty()
        && (entry.endsWith(".jar") || Path.of(entry, "module-info.class").toFile().exists())
        && ModuleFinder.of(Path.of(entry)).findAll().stream()
            .map(module -> module.descriptor().name())
            .anyMatch(name -> name.matches("dev\\.varve\\..*|.*hash4j"));
  }

  static final class Application {
    private Application() {}

    public static void main(String[] args) {
      System.out.println("named module: " + Varve.class.getModule().isNamed());
      Path dir = Path.of(args[0]);
      byte[] key = "key".getBytes(UTF_8);
      try (Varve db = Varve.open(dir)) {
        db.put(key, "value".getBytes(UTF_8));
        db.flush();
        db.compact();
      }
      try (Varve db = Varve.open(dir)) {
        System.out.println("read " + new String(db.get(key), UTF_8));
      }
      try {
        Varve.builder().jmx("store").open(dir).close();
        System.out.println("published");
      } catch (IllegalArgumentException e) {
        System.out.println(e.getMessage());
      }
    }
  }
}
