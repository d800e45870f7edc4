package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.api.Durability;
import dev.varve.api.FileAccess;
import dev.varve.api.FilterPolicy;
import dev.varve.api.KeyRange;
import dev.varve.testkit.Operation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Memory, descriptors, mappings and threads stay bounded, and go when the store closes. */
@EnabledOnOs(OS.LINUX)
class ResourcesTest {
  @TempDir Path dir;

  @Test
  @Tag("full")
  void heapAndDirectMemoryStayWithinTheBudgetUnderLoad() throws Exception {
    Effort.report(
        "%s", ChildJvm.run(ChildJvm.command(Usage.exactHeap(), UnderLoad.class, dir)).strip());
  }

  static final class UnderLoad {
    private static final int BUDGET = 6 << 20;
    private static final int KEYS = 2_000_000;

    private UnderLoad() {}

    public static void main(String[] args) {
      try (Varve first = Varve.open(Path.of(args[0], "loads the classes"))) {
        Rig.load(first, 100, 10);
      }
      long baseline = Usage.memory();
      long peak = 0;
      VarveBuilder settings =
          Varve.builder()
              .durability(Durability.LOGGED)
              .fileAccess(FileAccess.POSITIONAL)
              .filter(FilterPolicy.bloom(20));
      try (Varve db = settings.memoryBudget(BUDGET).open(Path.of(args[0], "store"))) {
        for (int i = 0; i < KEYS; i++) {
          db.put(key((int) (i * 7919L % KEYS)), new byte[8]);
          if (i % 50 == 0) {
            assertThat(db.get(key((int) (i / 2 * 7919L % KEYS)))).hasSize(8);
          }
          if (i % 30_011 == 0) {
            peak = Math.max(peak, Usage.memory() - baseline);
          }
        }
        assertThat(db.stats().filterBytes()).isGreaterThan(2 * db.stats().cacheBytes());
      }
      assertThat(peak).isBetween(BUDGET / 2L, (long) BUDGET);
      System.out.println("a peak of " + peak + " bytes under a budget of " + BUDGET);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MAPPED", "POSITIONAL"})
  @Tag("full")
  void thousandsOfTablesWorkUnderALimitOf256Descriptors(FileAccess access) throws Exception {
    List<String> command =
        new ArrayList<>(List.of("sh", "-c", "ulimit -n 256 && exec \"$@\"", "sh"));
    command.addAll(
        ChildJvm.command(
            List.of(), ManyTables.class, dir, access, Effort.of(5000, 20_000, 20_000)));
    assertThat(ChildJvm.run(command)).contains("all read");
  }

  static final class ManyTables {
    private ManyTables() {}

    public static void main(String[] args) {
      int keys = Integer.parseInt(args[2]);
      VarveBuilder settings =
          Varve.builder()
              .durability(Durability.UNLOGGED)
              .fileAccess(FileAccess.valueOf(args[1]))
              .manualCompaction();
      try (Varve db = settings.open(Path.of(args[0]))) {
        Rig.load(db, keys, keys / 400);
      }
      try (Varve db = settings.memtableBytes(1024).open(Path.of(args[0]))) {
        assertThat(Rig.entries(db)).hasSize(keys);
        db.compact();
        assertThat(db.stats().tables()).isGreaterThan(keys / 10);
      }
      try (Varve db = settings.open(Path.of(args[0]))) {
        Threads.run(
            4,
            thread ->
                new Random(thread)
                    .ints(keys / 4, 0, keys)
                    .forEach(i -> assertThat(db.get(key(2 * i))).isEqualTo(value(2 * i))));
        assertThat(Rig.entries(db.scanReverse(KeyRange.all()))).hasSize(keys);
        db.verify();
      }
      System.out.println("all read");
    }
  }

  @Test
  void openingReadsNoTable() {
    Rig rig = new Rig();
    try (Varve db = rig.open(Varve.builder().manualCompaction())) {
      Rig.load(db, 20_000, 500);
    }
    Set<Path> read = new HashSet<>();
    rig.disk.observe(
        operation -> {
          if (operation.type() == Operation.Type.READ) {
            read.add(operation.path());
          }
        });
    try (Varve db = rig.open(Varve.builder().manualCompaction())) {
      assertThat(db.tables()).hasSize(40);
      assertThat(db.stats().filterBytes()).isPositive();
      assertThat(read).containsOnly(Rig.DIR.resolve("MANIFEST"));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MAPPED", "POSITIONAL"})
  void closeLeavesNoThreadDescriptorOrMappingEvenWithScansOpen(FileAccess access) {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    Varve db =
        Varve.builder()
            .durability(Durability.LOGGED)
            .fileAccess(access)
            .memtableBytes(16 << 10)
            .open(dir);
    Rig.load(db, 3000, 1000);
    assertThat(db.scan(KeyRange.all()).iterator().hasNext()).isTrue();
    assertThat(db.snapshot().get(key(0))).isNotNull();
    db.compact();
    Rig.load(db, 3000, 1001);
    assertThat(access == FileAccess.MAPPED ? Usage.mappingsUnder(dir) : Usage.descriptorsUnder(dir))
        .anyMatch(name -> name.contains(".sst"));

    db.close();

    assertThat(Usage.descriptorsUnder(dir)).isEmpty();
    assertThat(Usage.mappingsUnder(dir)).isEmpty();
    assertThat(before).containsAll(Thread.getAllStackTraces().keySet());
    try (Varve reopened = Varve.builder().manualCompaction().open(dir)) {
      assertThat(Rig.entries(reopened)).hasSize(3000);
    }
  }
}
