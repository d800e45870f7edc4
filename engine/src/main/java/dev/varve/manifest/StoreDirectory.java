package dev.varve.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.base.FormatStamp;
import dev.varve.disk.Disk;
import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;
import dev.varve.error.DiskFullException;
import dev.varve.error.VarveException;
import dev.varve.sstable.TableProperties;
import dev.varve.sstable.blob.BlobFormat;
import dev.varve.util.Log;
import dev.varve.util.Printable;
import dev.varve.wal.LogReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The files in a store's directory: their names, and which of them are Varve's. Tables and logs
 * share one counter, and no number is used twice. A blob file has the number of the table that it
 * was written with, or of the log that it was.
 */
public record StoreDirectory(Disk disk, Path path) {
  public static final String LOCK = "LOCK";
  public static final String MANIFEST = "MANIFEST";
  public static final String NEW_MANIFEST = "MANIFEST.tmp";

  private static final int RENAME_TRIES = 11;
  private static final Pattern NUMBERED =
      Pattern.compile("(\\d{6}|[1-9]\\d{6,17})\\.(sst|log|blob)");

  /** What systems and tools put into any directory, besides names that start with a dot. */
  private static final Set<String> SYSTEM_FILES =
      Set.of("lost+found", "Thumbs.db", "desktop.ini", "System Volume Information", "$RECYCLE.BIN");

  /** Files by which another engine's store is recognized. The first match names the engine. */
  private static final List<Map.Entry<String, String>> OTHER_ENGINES =
      List.of(
          Map.entry("marker\\.manifest\\..*", "Pebble"),
          Map.entry("IDENTITY|OPTIONS-\\d+", "RocksDB"),
          Map.entry("MANIFEST-\\d+", "LevelDB or RocksDB"),
          Map.entry("KEYREGISTRY|\\d+\\.vlog", "Badger"),
          Map.entry("data\\.mdb", "LMDB"));

  public static String tableName(long number) {
    return name(number, ".sst");
  }

  public static String logName(long number) {
    return name(number, ".log");
  }

  public static String blobName(long number) {
    return name(number, ".blob");
  }

  /** It pads by hand, since the first {@code String.format} of a JVM would hold up a put. */
  private static String name(long number, String suffix) {
    String digits = Long.toString(number);
    return "0".repeat(Math.max(0, 6 - digits.length())).concat(digits).concat(suffix);
  }

  /** The number in the name of a table, log or blob file; empty for any other name. */
  public static OptionalLong numberOf(String name) {
    Matcher match = NUMBERED.matcher(name);
    return match.matches() ? OptionalLong.of(Long.parseLong(match.group(1))) : OptionalLong.empty();
  }

  public Path file(String name) {
    return path.resolve(name);
  }

  public Path table(long number) {
    return file(tableName(number));
  }

  public Path log(long number) {
    return file(logName(number));
  }

  public Path blob(long number) {
    return file(blobName(number));
  }

  /**
   * True for a store, and false for a directory that is absent or as good as empty. Throws for
   * anything else.
   */
  public boolean holdsStore() {
    if (!disk.exists(path) || hasStamp(MANIFEST)) {
      return disk.exists(path);
    }
    // A crash while a store is being created can leave the lock file and the new manifest behind.
    List<String> names =
        visibleNames().stream()
            .filter(name -> !name.equals(LOCK) && !name.equals(NEW_MANIFEST))
            .toList();
    if (names.isEmpty()) {
      return false;
    }
    boolean hasOurFiles =
        names.stream().anyMatch(name -> numberOf(name).isPresent() && hasStamp(name));
    if (!hasOurFiles) {
      refuseOtherEngine();
    }
    if (names.contains(MANIFEST) && (hasOurFiles || disk.exists(file(LOCK)))) {
      return true; // Reading the manifest will say how it is damaged.
    } else if (hasOurFiles) {
      throw new CorruptionException(
          file(MANIFEST), "without it the tables and logs there cannot be opened");
    }
    throw new VarveException(
        "%s is neither empty nor a Varve store: it holds %s"
            .formatted(path, Printable.quoted(names.get(0).getBytes(UTF_8))));
  }

  public void checkHoldsStore() {
    if (!holdsStore()) {
      throw new VarveException("there is no store in " + path);
    }
  }

  /** Throws if the directory looks like another engine's store. */
  public void refuseOtherEngine() {
    List<String> names = disk.list(path);
    for (Map.Entry<String, String> engine : OTHER_ENGINES) {
      if (names.stream().anyMatch(Pattern.compile(engine.getKey()).asMatchPredicate())) {
        throw new VarveException(
            "%s holds a %s store, which Varve cannot read; it was left as it is"
                .formatted(path, engine.getValue()));
      }
    }
  }

  public List<String> visibleNames() {
    return disk.list(path).stream()
        .filter(name -> !name.startsWith(".") && !SYSTEM_FILES.contains(name))
        .toList();
  }

  /** Whether the file of this name is marked as Varve's. A name alone proves nothing. */
  public boolean hasStamp(String name) {
    if (!disk.isFile(file(name))) {
      return false;
    }
    try (ReadableFile file = disk.open(file(name), false)) {
      if (name.equals(MANIFEST)) {
        return Manifest.STAMP.isAt(file, 0);
      } else if (name.endsWith(".sst")) {
        return TableProperties.STAMP.isAt(file, 0)
            || TableProperties.STAMP.isAt(file, file.size() - FormatStamp.BYTES);
      }
      return LogReader.STAMP.isAt(file, 0)
          || (name.endsWith(".blob") && BlobFormat.STAMP.isAt(file, 0));
    }
  }

  public void checkEmpty() {
    if (disk.exists(path) && !visibleNames().isEmpty()) {
      throw new VarveException(path + " is not empty");
    }
  }

  /** Creates the directory and its parents, durably. */
  public void create() {
    create(path.toAbsolutePath());
  }

  /** A directory that exists may be the unsynced work of a killed process, so it is synced too. */
  private void create(Path directory) {
    Path parent = directory.getParent();
    if (parent == null) {
      return;
    }
    if (!disk.exists(directory)) {
      create(parent);
      disk.createDirectory(directory);
    }
    if (disk.canWrite(parent)) {
      disk.syncDirectory(parent);
    }
  }

  /** Takes the directory's lock: a writer's, or a reader's, which creates no file. */
  public Disk.Lock lock(boolean readOnly) {
    // With no lock file, nobody has the store open.
    return readOnly && !disk.exists(file(LOCK)) ? () -> {} : disk.lock(file(LOCK), readOnly);
  }

  /** Opens a file that the manifest lists. */
  public ReadableFile openListed(Path file, boolean map) {
    if (!disk.exists(file)) {
      throw new CorruptionException(file, "the manifest lists it");
    }
    return disk.open(file, map);
  }

  /** The same, and checks that it has the size that the manifest says. */
  public ReadableFile openListed(Path file, long bytes, boolean map) {
    ReadableFile opened = openListed(file, map);
    long size = opened.size();
    if (size != bytes) {
      opened.close();
      throw new CorruptionException(
          file, Math.min(size, bytes), "it has " + size + " bytes, and the manifest says " + bytes);
    }
    return opened;
  }

  /**
   * Windows refuses a rename while a virus scanner has the file, so a failed rename is tried again
   * for about two seconds.
   */
  public void rename(Path source, Path target, Consumer<Duration> pause) {
    for (int attempt = 1; ; attempt++) {
      try {
        disk.rename(source, target);
        return;
      } catch (VarveException e) {
        if (attempt == RENAME_TRIES || e instanceof DiskFullException || !disk.exists(source)) {
          throw e;
        }
        pause.accept(Duration.ofMillis(1L << attempt));
      }
    }
  }

  public void sync() {
    disk.syncDirectory(path);
  }

  /**
   * Deletes a file that nothing needs. A failure only wastes space, so it is logged, not thrown.
   */
  public boolean discard(Path file) {
    try {
      disk.delete(file);
      return true;
    } catch (VarveException e) {
      Log.warning(String.valueOf(e.getMessage()), null);
      return false;
    }
  }
}
