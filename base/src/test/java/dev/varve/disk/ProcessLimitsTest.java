package dev.varve.disk;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class ProcessLimitsTest {
  @TempDir Path root;

  private void write(String name, String text) throws IOException {
    Files.createDirectories(root.resolve(name).getParent());
    Files.writeString(root.resolve(name), text);
  }

  @BeforeEach
  void aMachineOfOneGibibyte() throws IOException {
    write("proc/meminfo", "MemTotal:        1048576 kB\nMemFree:  5 kB\n");
  }

  @Test
  void withNoLimitTheMemoryIsTheMachines() throws IOException {
    write("proc/self/cgroup", "4:memory:/\n0::/\n");
    write("sys/fs/cgroup/memory.max", "max\n");
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    assertThat(ProcessLimits.memoryBytes(root)).isEqualTo(1 << 30);
  }

  @Test
  void theLowestLimitAboveAVersion2GroupCounts() throws IOException {
    write("proc/self/cgroup", "0::/pod/app\n");
    write("sys/fs/cgroup/pod/app/memory.max", "9000\n");
    write("sys/fs/cgroup/pod/memory.max", "5000\n");
    assertThat(ProcessLimits.memoryBytes(root)).isEqualTo(5000);
  }

  @Test
  void aVersion1ContainerFindsItsLimitAtTheTopOfTheMount() throws IOException {
    write("proc/self/cgroup", "5:cpu:/other\n4:memory:/docker/abc\n");
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n");
    assertThat(ProcessLimits.memoryBytes(root)).isEqualTo(7000);
  }

  @Test
  void withoutProcTheRuntimeIsAsked() {
    assertThat(ProcessLimits.memoryBytes(root.resolve("absent"))).isPositive();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void theLimitOnMappingsIsReadWhole() throws IOException {
    assertThat(Long.toString(ProcessLimits.mappings()))
        .isEqualTo(Files.readAllLines(Path.of("/proc/sys/vm/max_map_count")).get(0));
  }
}
