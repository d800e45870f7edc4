package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.varve.disk.Disk;
import dev.varve.disk.LocalDisk;
import dev.varve.error.StoreLockedException;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing that the application does lets a second writer in, and no kill keeps one out. */
@EnabledOnOs(OS.LINUX)
@Timeout(120)
class LockTest {
  private static final List<String> CONTAINER =
      List.of("unshare", "--map-root-user", "--pid", "--fork", "--mount-proc");

  @TempDir Path dir;

  /** Opens the store to write, and ends without closing it, as a killed process would. */
  static final class Writer {
    private Writer() {}

    public static void main(String[] args) {
      try {
        Varve.open(Path.of(args[0])).put(key(1), value(1));
        System.out.println("admitted");
      } catch (StoreLockedException e) {
        System.out.println("refused");
      }
      Runtime.getRuntime().halt(0);
    }
  }

  private String otherWriter(List<String> launcher) throws Exception {
    List<String> command = new ArrayList<>(launcher);
    command.addAll(ChildJvm.command(List.of("-XX:-UsePerfData"), Writer.class, dir));
    return ChildJvm.run(command).strip();
  }

  private static List<String> container() throws Exception {
    String trial = String.join(" ", CONTAINER) + " true";
    assumeTrue(ChildJvm.start(List.of("sh", "-c", trial)).waitFor() == 0, "needs pid namespaces");
    return CONTAINER;
  }

  @Test
  void replacingTheSystemPropertiesChangesNothing() throws Exception {
    Properties original = System.getProperties();
    Properties saved = (Properties) original.clone();
    try (Varve db = Varve.open(dir)) {
      System.setProperties(saved);
      assertThatThrownBy(() -> Varve.open(dir)).hasMessageContaining("open in this process");
      assertThat(otherWriter(List.of())).isEqualTo("refused");
      assertThat(db.get(key(1))).isNull();
    } finally {
      System.setProperties(original);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void copyingTheLockFileWithoutPauseLetsNoWriterIn(boolean fromAContainer) throws Exception {
    List<String> launcher = fromAContainer ? container() : List.of();
    var stop = new AtomicBoolean();
    try (Varve db = Varve.open(dir)) {
      CompletableFuture<Void> copier = Threads.start(() -> readLockFileUntil(stop));
      try {
        assertThat(otherWriter(launcher)).isEqualTo("refused");
      } finally {
        stop.set(true);
        copier.join();
      }
      assertThat(db.get(key(1))).isNull();
    }
    assertThat(otherWriter(launcher)).isEqualTo("admitted");
  }

  private void readLockFileUntil(AtomicBoolean stop) {
    try {
      while (!stop.get()) {
        Files.readAllBytes(dir.resolve("LOCK"));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void aSharedLockIsTakenBackAfterTheFileIsCopied() throws Exception {
    Varve.open(dir).close();
    Disk.Lock salvaging = new LocalDisk().lock(dir.resolve("LOCK"), true);
    try (salvaging) {
      Thread.getAllStackTraces().keySet().stream()
          .filter(thread -> thread.getName().equals("varve-lock"))
          .forEach(Thread::interrupt);
      assertThat(Files.readAllBytes(dir.resolve("LOCK"))).isEmpty();
      ChildJvm.run(ChildJvm.command(List.of(), AwaitsLock.class, dir.resolve("LOCK")));
      assertThat(otherWriter(List.of())).isEqualTo("refused");
    }
  }

  /** Ends once another process holds a lock on the file. */
  static final class AwaitsLock {
    private AwaitsLock() {}

    public static void main(String[] args) throws Exception {
      for (int i = 0; i < 3000; i++) {
        try (var file = FileChannel.open(Path.of(args[0]), StandardOpenOption.WRITE)) {
          if (file.tryLock() == null) {
            return;
          }
        }
        Thread.sleep(20);
      }
      throw new AssertionError("the lock was not renewed");
    }
  }

  @Test
  void aWriterThatDiedInAContainerIsReplaced() throws Exception {
    assertThat(otherWriter(container())).isEqualTo("admitted");
    assertThat(dir.resolve("LOCK")).isNotEmptyFile();
    try (Varve db = Varve.open(dir)) {
      assertThat(db.get(key(1))).isEqualTo(value(1));
    }
    assertThat(dir.resolve("LOCK")).isEmptyFile();
  }

  @Test
  void aWriterThatIsAZombieIsReplaced() throws Exception {
    // The shell becomes a cat, which never collects its dead child.
    List<String> command = new ArrayList<>(List.of("sh", "-c", "\"$@\" & exec cat", "sh"));
    command.addAll(ChildJvm.command(List.of(), Writer.class, dir));
    Process parent = ChildJvm.start(command);
    try {
      assertThat(parent.inputReader(UTF_8).readLine()).isEqualTo("admitted");
      try (Varve db = Varve.builder().lockTimeout(Duration.ofMinutes(1)).open(dir)) {
        assertThat(db.get(key(1))).isEqualTo(value(1));
      }
    } finally {
      parent.destroy();
    }
  }

  @Test
  void aWriterRefusesAnotherClassLoaderAndKeepsItsLockWhenAReaderThereCloses() throws Exception {
    try (URLClassLoader loader = secondCopyOfVarve();
        Varve db = Varve.open(dir)) {
      openIn(loader, true).close();
      assertThatThrownBy(() -> openIn(loader, false))
          .cause()
          .hasMessageContaining("open in this process");
      assertThat(otherWriter(List.of())).isEqualTo("refused");
      assertThat(db.get(key(1))).isNull();
    }
  }

  private static URLClassLoader secondCopyOfVarve() throws IOException {
    List<URL> urls = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      urls.add(Path.of(entry).toUri().toURL());
    }
    return new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
  }

  private AutoCloseable openIn(ClassLoader loader, boolean readOnly) throws Exception {
    Object builder = loader.loadClass(Varve.class.getName()).getMethod("builder").invoke(null);
    if (readOnly) {
      builder.getClass().getMethod("readOnly").invoke(builder);
    }
    return (AutoCloseable) builder.getClass().getMethod("open", Path.class).invoke(builder, dir);
  }
}
