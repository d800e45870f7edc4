package dev.varve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.api.TableInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A program that embeds the store needs no JVM flags, and a kill leaves no litter. */
class QuietProcessTest {
  @Test
  void printsNoWarningAndLeavesNoTemporaryFile(@TempDir Path dir)
      throws IOException, InterruptedException {
    Path temporary = Files.createDirectory(dir.resolve("tmp"));
    Path errors = dir.resolve("stderr");
    List<String> command =
        ChildJvm.command(List.of("-Djava.io.tmpdir=" + temporary), User.class, dir.resolve("db"));
    ProcessBuilder builder = new ProcessBuilder(command).redirectError(errors.toFile());
    // These would add flags, and the JVM announces them on stderr.
    builder
        .environment()
        .keySet()
        .removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
    Process child = builder.start();
    String output = new String(child.getInputStream().readAllBytes(), UTF_8);
    int exitCode = child.waitFor();

    assertThat(Files.readString(errors)).isEmpty();
    assertThat(exitCode).isZero();
    assertThat(output).isEqualTo("read 200 values, compressed: true");
    assertThat(temporary).isEmptyDirectory();
  }

  static final class User {
    private static final int KEYS = 200;

    public static void main(String[] args) {
      byte[] value = "compressible ".repeat(40).getBytes(UTF_8);
      Varve db = Varve.open(Path.of(args[0]));
      for (int i = 0; i < KEYS; i++) {
        db.put(("key" + i).getBytes(UTF_8), value);
      }
      db.flush();
      int read = 0;
      for (int i = 0; i < KEYS; i++) {
        read += Arrays.equals(db.get(("key" + i).getBytes(UTF_8)), value) ? 1 : 0;
      }
      long stored = db.tables().stream().mapToLong(TableInfo::bytes).sum();
      boolean compressed = stored > 0 && stored < KEYS * value.length / 2;
      System.out.print("read " + read + " values, compressed: " + compressed);
      System.out.flush();
      // Like a kill, this skips the shutdown hooks that would delete temporary files.
      Runtime.getRuntime().halt(0);
    }
  }
}
