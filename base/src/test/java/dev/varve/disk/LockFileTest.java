package dev.varve.disk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.error.StoreLockedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an opener makes of the record that it finds when no operating-system lock is held. */
@EnabledOnOs(OS.LINUX)
class LockFileTest {
  private final ProcessId self = ProcessId.current();
  private Process process;
  private ProcessId alive;
  private Path file;

  @BeforeEach
  void startAnotherProcess(@TempDir Path dir) throws IOException {
    file = dir.resolve("LOCK");
    process = new ProcessBuilder("cat").start();
    String stat = Files.readString(Path.of("/proc/" + process.pid() + "/stat"));
    alive = new ProcessId(process.pid(), stat.split(" ", -1)[21], self.scope());
  }

  @AfterEach
  void endIt() {
    process.destroy();
  }

  private void assertTakenOver(String record) throws IOException {
    Files.writeString(file, record);
    LockFile lock = LockFile.acquire(file, "here", false);
    assertThat(file).hasContent(self + "\nhere\n0\n");
    lock.close();
    assertThat(file).isEmptyFile();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLiveWriterRefusesAnOpenerWhichChangesNothing(boolean shared) throws IOException {
    Files.writeString(file, alive + "\nhere\n0\n");
    assertThatThrownBy(() -> LockFile.acquire(file, "here", shared))
        .isInstanceOf(StoreLockedException.class);
    assertThat(file).hasContent(alive + "\nhere\n0\n");
  }

  @Test
  void aWriterThatHasEndedIsReplaced() throws Exception {
    process.destroyForcibly().waitFor();
    assertTakenOver(alive + "\nhere\n0\n");
  }

  @Test
  void aReusedPidIsNotTheWriter() throws IOException {
    assertTakenOver(new ProcessId(alive.pid(), alive.start() + "0", alive.scope()) + "\nhere\n0\n");
  }

  @Test
  void aRecordCopiedFromAnotherDirectoryIsIgnored() throws IOException {
    assertTakenOver(alive + "\nelsewhere\n0\n");
  }

  @Test
  void thisProcesssOwnOldRecordIsIgnored() throws IOException {
    assertTakenOver(self + "\nhere\n12345\n");
  }

  @Test
  void anUnseenWriterThatDoesNotAnswerIsReplacedEvenByAnInterruptedThread() throws IOException {
    Files.writeString(file, "1 1 another-container\nhere\n0\n");
    Thread.currentThread().interrupt();
    LockFile.acquire(file, "here", false).close();
    assertThat(Thread.interrupted()).isTrue();
    assertThat(file).isEmptyFile();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "\0\0\0", "12 34 cut", "99999999999999999999 1 x\nhere\n0\n"})
  void rubbishIsIgnored(String record) throws IOException {
    assertTakenOver(record);
  }

  @Test
  void aReaderLeavesADeadWritersRecord() throws Exception {
    process.destroyForcibly().waitFor();
    Files.writeString(file, alive + "\nhere\n0\n");
    try (LockFile lock = LockFile.acquire(file, "here", true)) {
      lock.renew();
    }
    assertThat(file).hasContent(alive + "\nhere\n0\n");
  }

  @Test
  void aRecordThatCannotBeWrittenDoesNotStopTheLock() throws Exception {
    Process child =
        new ProcessBuilder(
                "sh",
                "-c",
                "ulimit -f 0 && exec \"$@\"",
                "sh",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:-UsePerfData",
                "-cp",
                System.getProperty("java.class.path"),
                Holder.class.getName(),
                file.toString())
            .redirectErrorStream(true)
            .start();
    try (var output = child.inputReader(UTF_8)) {
      assertThat(output.readLine()).isEqualTo("holding");
      assertThat(file).isEmptyFile();
      assertThatThrownBy(() -> LockFile.acquire(file, "here", false))
          .isInstanceOf(StoreLockedException.class);
    } finally {
      child.getOutputStream().close();
    }
    assertThat(child.waitFor()).isZero();
  }

  static final class Holder {
    private Holder() {}

    public static void main(String[] args) throws IOException {
      Disk.Lock lock = new LocalDisk().lock(Path.of(args[0]), false);
      System.out.println("holding");
      System.in.readAllBytes();
      lock.close();
    }
  }
}
