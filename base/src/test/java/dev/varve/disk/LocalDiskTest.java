package dev.varve.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.error.CorruptionException;
import dev.varve.error.StoreLockedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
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
}
