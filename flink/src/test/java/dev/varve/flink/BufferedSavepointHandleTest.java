package dev.varve.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Random;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.runtime.state.KeyGroupRangeOffsets;
import org.apache.flink.runtime.state.KeyGroupsStateHandle;
import org.apache.flink.runtime.state.memory.ByteStreamStateHandle;
import org.junit.jupiter.api.Test;

class BufferedSavepointHandleTest {
  @Test
  void anyReadsAndSeeksGiveWhatTheyGiveWithoutTheBuffer() throws IOException {
    Random random = new Random(1);
    byte[] bytes = new byte[300_000];
    random.nextBytes(bytes);
    KeyGroupsStateHandle part =
        new KeyGroupsStateHandle(
            new KeyGroupRangeOffsets(0, 0), new ByteStreamStateHandle("part", bytes));
    try (FSDataInputStream plain = part.openInputStream();
        FSDataInputStream buffered = new BufferedSavepointHandle(part).openInputStream()) {
      for (int step = 0; step < 5000; step++) {
        int distance = random.nextInt(1 << random.nextInt(19));
        switch (random.nextInt(3)) {
          case 0 -> assertThat(buffered.read()).isEqualTo(plain.read());
          case 1 -> assertThat(buffered.readNBytes(distance)).isEqualTo(plain.readNBytes(distance));
          default -> {
            long wanted = plain.getPos() + (random.nextInt(4) == 0 ? distance : -distance);
            long position = Math.max(0, Math.min(bytes.length, wanted));
            plain.seek(position);
            buffered.seek(position);
          }
        }
        assertThat(buffered.getPos()).isEqualTo(plain.getPos());
      }
    }
  }
}
