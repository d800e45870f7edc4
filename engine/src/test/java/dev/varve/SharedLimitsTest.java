package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.api.Durability;
import dev.varve.api.FileAccess;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A JVM's stores share the process's descriptors and address space, and outlast a shortage. */
@EnabledOnOs(OS.LINUX)
@Timeout(300)
class SharedLimitsTest {
  private static final int STORES = 4;
  private static final int TABLES = 60;
  private static final int KEYS = 600;

  @TempDir Path dir;

  private String runUnder(String limit, Class<?> main) throws Exception {
    List<String> command =
        new ArrayList<>(List.of("sh", "-c", "ulimit " + limit + " && exec \"$@\"", "sh"));
    command.addAll(ChildJvm.command(List.of(), main, dir));
    return ChildJvm.run(command).strip();
  }

  private static VarveBuilder settings(FileAccess access) {
    return Varve.builder().durability(Durability.UNLOGGED).manualCompaction().fileAccess(access);
  }

  private static List<Varve> loadedStores(Path dir) {
    List<Varve> stores = new ArrayList<>();
    for (int i = 0; i < STORES; i++) {
      stores.add(settings(FileAccess.POSITIONAL).open(dir.resolve("store" + i)));
      Rig.load(stores.get(i), KEYS, KEYS / TABLES);
    }
    return stores;
  }

  private static void readAll(Varve db) {
    for (int i = 0; i < KEYS; i++) {
      assertThat(db.get(key(2 * i))).isEqualTo(value(2 * i));
    }
  }

  @ParameterizedTest
  @CsvSource({"256, 64", "1024, 240"})
  void theStoresTogetherKeepAQuarterOfTheDescriptors(int limit, String kept) throws Exception {
    assertThat(runUnder("-n " + limit, CountsOpenTables.class)).isEqualTo(kept);
  }

  static final class CountsOpenTables {
    private CountsOpenTables() {}

    public static void main(String[] args) {
      Path dir = Path.of(args[0]);
      List<Varve> stores = loadedStores(dir);
      stores.forEach(SharedLimitsTest::readAll);
      System.out.println(
          Usage.descriptorsUnder(dir).stream().filter(name -> name.endsWith(".sst")).count());
      stores.forEach(Varve::close);
      assertThat(Usage.descriptorsUnder(dir)).isEmpty();
    }
  }

  @Test
  void nothingFailsWhenTheApplicationTakesEveryFreeDescriptor() throws Exception {
    assertThat(runUnder("-n 256", Starved.class)).isEqualTo("all done");
  }

  static final class Starved {
    private Starved() {}

    public static void main(String[] args) throws IOException {
      Path dir = Path.of(args[0]);
      List<Varve> stores = loadedStores(dir);
      // The first round loads the classes, which takes descriptors when they are not in a jar.
      work(stores, dir.resolve("first"));
      List<FileInputStream> taken = new ArrayList<>();
      try {
        while (true) {
          taken.add(new FileInputStream("/dev/null"));
        }
      } catch (IOException e) {
        work(stores, dir.resolve("second"));
      }
      for (FileInputStream stream : taken) {
        stream.close();
      }
      stores.forEach(Varve::close);
      System.out.println("all done");
    }

    private static void work(List<Varve> stores, Path newStore) {
      Threads.run(
          STORES,
          i -> {
            Rig.load(stores.get(i), KEYS, KEYS / 3);
            stores.get(i).verify();
            readAll(stores.get(i));
          });
      try (Varve db = settings(FileAccess.MAPPED).open(newStore)) {
        Rig.load(db, KEYS, KEYS / 3);
        db.compact();
        readAll(db);
      }
      stores.forEach(Varve::verify);
    }
  }

  @Test
  void tablesThatDoNotFitTheAddressSpaceAreReadPositionally() throws Exception {
    for (int store = 0; store < STORES; store++) {
      try (Varve db = settings(FileAccess.POSITIONAL).open(dir.resolve("store" + store))) {
        for (int i = 0; i < Cramped.VALUES; i++) {
          db.put(key(i), Cramped.largeValue(i));
          if (i % 400 == 399) {
            db.flush();
          }
        }
      }
    }
    List<String> options = List.of("-Xmx64m", "-XX:+UseSerialGC");
    var child = new ProcessBuilder(ChildJvm.command(options, Cramped.class, dir));
    child.environment().put("MALLOC_ARENA_MAX", "1"); // Or each new thread reserves 64 MiB.
    Process process = child.redirectErrorStream(true).start();
    assertThat(process.inputReader(UTF_8).lines()).containsExactly("all read");
    assertThat(process.waitFor()).isZero();
  }

  /** Has 96 MiB of address space to spare, and 128 MiB of tables. */
  static final class Cramped {
    static final int VALUES = 4000;

    private Cramped() {}

    static byte[] largeValue(int number) {
      byte[] value = new byte[8000]; // Just too short for a blob file.
      new Random(number).nextBytes(value);
      return value;
    }

    public static void main(String[] args) throws Exception {
      Path dir = Path.of(args[0]);
      String status = Files.readString(Path.of("/proc/self/status"));
      long usedKib = Long.parseLong(status.replaceAll("(?s).*VmSize:\\s*(\\d+).*", "$1"));
      String limit = "--as=" + ((usedKib << 10) + (96 << 20));
      ChildJvm.run(List.of("prlimit", "--pid=" + ProcessHandle.current().pid(), limit));

      List<Varve> stores = new ArrayList<>();
      for (int store = 0; store < STORES; store++) {
        stores.add(settings(FileAccess.MAPPED).open(dir.resolve("store" + store)));
      }
      for (Varve db : stores) {
        for (int i = 0; i < VALUES; i++) {
          assertThat(db.get(key(i))).isEqualTo(largeValue(i));
        }
      }
      assertThat(Usage.mappingsUnder(dir)).isNotEmpty();
      assertThat(Usage.descriptorsUnder(dir)).anyMatch(name -> name.endsWith(".sst"));
      stores.forEach(Varve::close);
      System.out.println("all read");
    }
  }
}
