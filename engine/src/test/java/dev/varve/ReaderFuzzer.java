package dev.varve;

import dev.varve.api.KeyRange;
import dev.varve.error.VarveException;
import dev.varve.util.Bytes;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Changes bytes of one file of a store, makes its checksums valid again so that the parsers are
 * reached, and then does everything to the store. Only a {@link VarveException} may come of it.
 *
 * <p>The input is one byte that picks the file, then three for each change: an offset and a value.
 */
public final class ReaderFuzzer {
  private static final SmallStore STORE = new SmallStore(true);
  private static final List<Path> FILES = STORE.dataFiles();
  private static final List<List<Consumer<byte[]>>> REPAIRS =
      FILES.stream().map(ReaderFuzzer::repairsOf).toList();

  /** The first byte that picks the manifest. */
  static final byte MANIFEST = (byte) FILES.indexOf(Rig.DIR.resolve("MANIFEST"));

  private ReaderFuzzer() {}

  /** The entry point for Jazzer. */
  public static void fuzzerTestOneInput(byte[] input) {
    exercise(input);
  }

  /** Returns the messages of the errors that the store gave. */
  static List<String> exercise(byte[] input) {
    int index = input.length == 0 ? 0 : (input[0] & 0xFF) % FILES.size();
    byte[] bytes = STORE.rig.disk.contents(FILES.get(index));
    for (int i = 1; i + 3 <= input.length; i += 3) {
      // From the end, where a table's structure is.
      bytes[bytes.length - 1 - ((input[i] & 0xFF) << 8 | (input[i + 1] & 0xFF)) % bytes.length] =
          input[i + 2];
    }
    REPAIRS.get(index).forEach(repair -> repair.accept(bytes));

    Rig rig = STORE.with(FILES.get(index), bytes);
    List<String> errors = new ArrayList<>();
    attempt(errors, () -> SmallStore.settings().salvage(Rig.DIR, Path.of("/copy"), rig.disk));
    attempt(errors, () -> use(rig, errors));
    return errors;
  }

  private static void use(Rig rig, List<String> errors) {
    try (Varve db = rig.open(SmallStore.settings())) {
      IntStream.range(0, SmallStore.KEYS)
          .forEach(i -> attempt(errors, () -> db.explain(Rig.key(i))));
      attempt(errors, () -> Rig.entries(db));
      attempt(errors, () -> Rig.entries(db.scanReverse(KeyRange.until(Rig.key(30)))));
      attempt(errors, db::verify);
      attempt(errors, db::compact);
    }
  }

  private static void attempt(List<String> errors, Runnable action) {
    try {
      action.run();
    } catch (VarveException e) {
      if (e.getCause() != null && !(e.getCause() instanceof VarveException)) {
        throw e; // A bug in background work, reported as the store's failure.
      }
      errors.add(e.getMessage());
    }
  }

  private static List<Consumer<byte[]>> repairsOf(Path file) {
    byte[] intact = STORE.rig.disk.contents(file);
    String name = file.getFileName().toString();
    List<Consumer<byte[]>> repairs = new ArrayList<>();
    if (name.endsWith(".sst")) {
      for (int start = 16, end = 17; end + 4 <= intact.length; end++) {
        Consumer<byte[]> repair = checksum(start, end, end, start ^ 0x56415256);
        byte[] repaired = intact.clone();
        repair.accept(repaired);
        if (Arrays.equals(repaired, intact)) {
          repairs.add(repair);
          start = end += 4;
        }
      }
    } else if (name.endsWith(".log")) {
      int salt = Integer.parseInt(name.substring(0, 6)) * 0x9E3779B1;
      for (int at = 16; at < intact.length; at += 20 + Bytes.getInt(intact, at + 4)) {
        repairs.add(checksum(at + 20, at + 20 + Bytes.getInt(intact, at + 4), at + 8, 0));
        repairs.add(checksum(at + 4, at + 20, at, salt ^ at));
      }
    } else if (name.equals("MANIFEST")) {
      repairs.add(checksum(16, 24, 24, 0));
      for (int at = 28; at < intact.length; at += 8 + Bytes.getInt(intact, at)) {
        repairs.add(checksum(at + 8, at + 8 + Bytes.getInt(intact, at), at + 4, at));
      }
    }
    return repairs;
  }

  private static Consumer<byte[]> checksum(int from, int to, int storedAt, int mask) {
    return bytes -> Bytes.putInt(bytes, storedAt, Bytes.crc32c(bytes, from, to - from) ^ mask);
  }
}
