package dev.varve.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.varve.error.CorruptionException;
import dev.varve.error.StoreLockedException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LocalDiskTest {
  private final Disk disk = new LocalDisk();
  @TempDir Path dir;

  private byte[] write(Path file, int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    try (WritableFile out = disk.create(file)) {
      out.append(bytes, 0, length);
      out.sync();
    }
    return bytes;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anInterruptedThreadDoesEverythingAndKeepsItsFlag(boolean map) {
    Thread.currentThread().interrupt();
    byte[] bytes = write(dir.resolve("a"), 700_001);
    disk.rename(dir.resolve("a"), dir.resolve("b"));
    disk.syncDirectory(dir);
    disk.lock(dir.resolve("LOCK"), false).close();
    try (ReadableFile file = disk.open(dir.resolve("b"), map)) {
      assertThat(file.isMapped()).isEqualTo(map);
      assertThat(file.read(3, 699_998)).isEqualTo(Arrays.copyOfRange(bytes, 3, 700_001));
    }
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void interruptsLeaveNoMappingBehind() throws Exception {
    Path path = dir.resolve("a");
    write(path, 10);
    FutureTask<Integer> opens =
        new FutureTask<>(
            () -> {
              int mapped = 0;
              for (int i = 0; i < 500; i++) {
                try (ReadableFile file = disk.open(path, true)) {
                  mapped += file.isMapped() ? 1 : 0;
                }
              }
              return mapped;
            });
    Thread opener = new Thread(opens);
    opener.start();
    while (!opens.isDone()) {
      opener.interrupt();
      LockSupport.parkNanos(1000);
    }
    assertThat(opens.get()).isEqualTo(500);
    assertThat(Files.readAllLines(Path.of("/proc/self/maps")))
        .noneMatch(line -> line.contains(path.toString()));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void readingPastTheEndNamesFileAndOffset(boolean map) {
    write(dir.resolve("a"), 10);
    try (ReadableFile file = disk.open(dir.resolve("a"), map)) {
      assertThatThrownBy(() -> file.read(10, 1))
          .isInstanceOf(CorruptionException.class)
          .hasMessageContaining(dir.resolve("a") + " is damaged at offset 10");
    }
  }

  @Test
  void failuresNameTheFileAndTheCause() {
    Path file = dir.resolve("absent").resolve("a");
    assertThatThrownBy(() -> disk.create(file))
        .hasMessage("cannot create " + file + ": no such file or directory");
  }

  @Test
  void aLockIsRefusedUnderAnotherNameOfItsDirectory() throws IOException {
    Path real = Files.createDirectory(dir.resolve("real"));
    Path link = Files.createSymbolicLink(dir.resolve("link"), real);
    Disk.Lock lock = disk.lock(real.resolve("LOCK"), false);
    assertThatThrownBy(() -> new LocalDisk().lock(link.resolve("LOCK"), false))
        .isInstanceOf(StoreLockedException.class);
    lock.close();
    disk.lock(link.resolve("LOCK"), false).close();
  }

  @Test
  void aLockThatCannotBeCreatedNamesTheCauseOnce() throws IOException {
    Path file = Files.createDirectory(dir.resolve("LOCK"));
    assertThatThrownBy(() -> disk.lock(file, false))
        .hasMessageStartingWith("cannot lock " + file + ": ")
        .hasMessageNotContaining("(");
  }

  @Test
  void closingAReadersLockTwiceLeavesTheOtherReaders() throws IOException {
    Path file = Files.createFile(dir.resolve("LOCK"));
    Disk.Lock first = disk.lock(file, true);
    Disk.Lock second = disk.lock(file, true);
    first.close();
    first.close();
    assertThatThrownBy(() -> disk.lock(file, false)).isInstanceOf(StoreLockedException.class);
    second.close();
    disk.lock(file, false).close();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aFileSystemWithNoDirectorySyncIsAccepted() throws IOException {
    Path proc = Path.of("/proc");
    try (FileChannel channel = FileChannel.open(proc)) {
      assertThatThrownBy(() -> channel.force(true)).isInstanceOf(IOException.class);
    }
    assertThatCode(() -> disk.syncDirectory(proc)).doesNotThrowAnyException();
    assertThatThrownBy(() -> disk.syncDirectory(dir.resolve("absent")))
        .hasMessageContaining("cannot sync");
  }

  @ParameterizedTest
  @CsvSource({
    "Invalid argument, true",
    "Operation not supported, true",
    "Not supported, true",
    "Input/output error, false",
    "No space left on device, false",
    "Read-only file system, false"
  })
  void onlyAnUnsupportedSyncCountsAsDone(String message, boolean done) {
    assertThat(Failures.isUnsupportedSync(new IOException(message))).isEqualTo(done);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aFileThatCannotBeMappedIsReadPositionally() {
    Path unmappable = Path.of("/sys/devices/system/cpu/possible");
    assumeTrue(Files.isReadable(unmappable));
    long before = MappingBudget.spareMemoryBytes();
    try (ReadableFile file = disk.open(unmappable, true)) {
      assertThat(file.size()).isPositive();
      assertThat(file.isMapped()).isFalse();
      assertThat(file.read(0, 1)).containsExactly('0');
      assertThat(MappingBudget.spareMemoryBytes()).isEqualTo(before);
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  @Tag("full")
  void allDisksShareAQuarterOfTheProcesssMappings() {
    long allowed = ProcessLimits.mappings() / 4;
    assumeTrue(allowed < 300_000);
    Path path = dir.resolve("a");
    byte[] bytes = write(path, 10);
    long spare = MappingBudget.spareMemoryBytes();
    List<ReadableFile> files = new ArrayList<>();
    try {
      for (int i = 0; i <= allowed; i++) {
        files.add(new LocalDisk().open(path, true));
      }
      assertThat(files.stream().filter(ReadableFile::isMapped).count()).isEqualTo(allowed);
      assertThat(files.get((int) allowed).read(0, 10)).isEqualTo(bytes);
      assertThat(LocalDisk.mappableBytes()).isEqualTo(Math.max(0, spare - 10 * allowed));

      files.get(0).close();
      files.add(disk.open(path, true));
      assertThat(files.get(files.size() - 1).isMapped()).isTrue();
    } finally {
      files.forEach(ReadableFile::close);
    }
    assertThat(MappingBudget.spareMemoryBytes()).isEqualTo(spare);
  }

  /** No page of a file that is one hole is in memory until it is read. */
  private Path sparseFile() throws IOException {
    Path path = dir.resolve("sparse");
    try (RandomAccessFile sparse = new RandomAccessFile(path.toFile(), "rw")) {
      sparse.setLength(2000L << 20);
    }
    return path;
  }

  /** Root may write any file, so it gives one away and runs the reader without its privileges. */
  @Test
  @EnabledOnOs(OS.LINUX)
  void anAdaptiveFileOfAnotherUserIsReadPositionally() throws Exception {
    List<String> command = new ArrayList<>();
    Path foreign = Path.of("/bin/sh");
    if (Files.getAttribute(dir, "unix:uid").equals(0)) {
      assumeTrue(Files.isExecutable(Path.of("/usr/bin/setpriv")));
      command.addAll(List.of("/usr/bin/setpriv", "--bounding-set=-all", "--inh-caps=-all"));
      foreign = Files.write(dir.resolve("foreign"), new byte[100]);
      Files.setPosixFilePermissions(foreign, PosixFilePermissions.fromString("rw-r--r--"));
      Files.setAttribute(foreign, "unix:uid", 65534);
    }
    Path ownButReadOnly = Files.write(dir.resolve("own"), new byte[100]);
    Files.setPosixFilePermissions(ownButReadOnly, PosixFilePermissions.fromString("r--r--r--"));
    command.addAll(
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-cp",
            System.getProperty("java.class.path"),
            AdaptiveReader.class.getName(),
            foreign.toString(),
            ownButReadOnly.toString()));
    Process reader = new ProcessBuilder(command).redirectErrorStream(true).start();
    assertThat(reader.inputReader().lines()).endsWith("positional", "mapped");
  }

  static final class AdaptiveReader {
    private AdaptiveReader() {}

    public static void main(String[] args) {
      for (String path : args) {
        try (ReadableFile file = new LocalDisk().open(Path.of(path), true).adaptive()) {
          file.read(0, 1);
          System.out.println(file.isMapped() ? "mapped" : "positional");
        }
      }
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void noAdaptiveFileIsReadThroughItsMappingWhileManyReadsMiss() throws IOException {
    Path written = Files.write(dir.resolve("written"), new byte[100]);
    try (ReadableFile warm = disk.open(written, true).adaptive();
        ReadableFile cold = disk.open(sparseFile(), true).adaptive()) {
      for (int round = 0; round < 2; round++) {
        IntStream.range(0, 20_000).forEach(i -> warm.read(0, 9));
        assertThat(warm.isMapped()).isTrue();

        for (int i = 0; i < 20_000; i++) {
          warm.read(0, 9);
          cold.read(1000 << 20, 0);
        }
        assertThat(warm.isMapped()).isFalse();
      }
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void anAdaptiveFileIsReadThroughItsMappingOnlyWhileItsPagesAreInMemory() throws IOException {
    MappedFile mapped = (MappedFile) disk.open(sparseFile(), true);
    try (ReadableFile file = mapped.adaptive()) {
      assertThat(file.isMapped()).isFalse();

      mapped.read(
          0, 9); // In memory from now on, also on a file system that keeps no pages for holes.
      assertThat(
              IntStream.range(0, 100_000).anyMatch(i -> file.read(0, 9)[0] == 0 && file.isMapped()))
          .isTrue();

      // A read of no bytes is sampled like any other, and brings no page in.
      assertThat(
              IntStream.range(0, 100_000)
                  .anyMatch(i -> file.read(1000 << 20, 0).length == 0 && !file.isMapped()))
          .isTrue();
    }
  }
}
