package dev.varve.wal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.base.FormatStamp;
import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;
import dev.varve.error.UnsupportedFormatException;
import dev.varve.testkit.Samples;
import dev.varve.testkit.SimulatedDisk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class LogTest {
  private static final Path LOG = Path.of("/7.log");

  private final SimulatedDisk disk = new SimulatedDisk();
  private final List<byte[]> replayed = new ArrayList<>();

  private long replay(SimulatedDisk from, long number, long knownSynced) {
    replayed.clear();
    try (ReadableFile file = from.open(LOG, false)) {
      return file.size() - new LogReader(file, number).replay(knownSynced, replayed::add);
    }
  }

  /** Three records of 10 bytes, at offsets 16, 46 and 76. */
  private void writeThree(boolean syncEach) {
    try (LogWriter log = LogWriter.create(disk.create(LOG), 7)) {
      for (int i = 0; i < 3; i++) {
        log.append(Samples.utf8("record no" + i));
        if (syncEach) {
          log.flush();
          log.sync();
        }
      }
      log.flush();
    }
  }

  private void flip(int offset) {
    byte[] bytes = disk.contents(LOG);
    bytes[offset] ^= 1;
    disk.overwrite(LOG, bytes);
  }

  @Property(seed = "1", tries = 300)
  void aLossOfPowerLeavesAPrefixNoShorterThanTheLastSync(@ForAll long seed) {
    Random random = new Random(seed);
    SimulatedDisk fresh = new SimulatedDisk();
    List<byte[]> written = new ArrayList<>();
    int synced = 0;
    try (LogWriter log = LogWriter.create(fresh.create(LOG), 7)) {
      fresh.syncDirectory(LOG.getParent());
      for (int i = random.nextInt(30); i > 0; i--) {
        written.add(random.nextInt(40) == 0 ? new byte[70_000] : Samples.value(random));
        log.append(written.get(written.size() - 1));
        if (random.nextInt(6) == 0) {
          log.flush();
          log.sync();
          synced = written.size();
        }
      }
      log.flush();
    }
    assertThat(replay(fresh, 7, 0)).isZero();
    assertThat(replayed).containsExactlyElementsOf(written);

    replay(fresh.afterPowerLoss(random), 7, 0);
    assertThat(replayed).hasSizeGreaterThanOrEqualTo(synced);
    assertThat(replayed).containsExactlyElementsOf(written.subList(0, replayed.size()));
  }

  @Test
  void damageBeforeAProvenSyncIsAnError() {
    writeThree(true);
    flip(50);
    assertThatThrownBy(() -> replay(disk, 7, 0))
        .isInstanceOf(CorruptionException.class)
        .hasMessageContaining("7.log is damaged at offset 46");
  }

  @Test
  void goodRecordsAfterAGapProveNothing() {
    writeThree(false);
    flip(50);
    assertThat(replay(disk, 7, 0)).isEqualTo(60);
    assertThat(replayed).hasSize(1);
  }

  @Test
  void aSealedLogHasNoTornTail() {
    writeThree(true);
    disk.overwrite(LOG, Arrays.copyOf(disk.contents(LOG), 76));
    assertThatThrownBy(() -> replay(disk, 7, 106)).hasMessageContaining("offset 76");
  }

  @Test
  void theRecordsOfAnotherLogAreNotTakenForThisOnes() {
    writeThree(true);
    assertThat(replay(disk, 8, 0)).isEqualTo(90);
    assertThat(replayed).isEmpty();
  }

  @Test
  void aNewerVersionIsRefusedByName() {
    disk.overwrite(LOG, new FormatStamp("VarveLog", 9).encode());
    assertThatThrownBy(() -> replay(disk, 7, 0))
        .isInstanceOf(UnsupportedFormatException.class)
        .hasMessageContaining("7.log has format version 9");
  }
}
