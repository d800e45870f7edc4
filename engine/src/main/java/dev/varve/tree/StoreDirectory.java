package dev.varve.tree;

import dev.varve.disk.Disk;
import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;
import dev.varve.error.VarveException;
import dev.varve.task.Health;
import java.nio.file.Path;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The names of a store's files. Tables and logs share one counter, and no number is used twice. */
public record StoreDirectory(Disk disk, Path path) {
  public static final String LOCK = "LOCK";
  public static final String MANIFEST = "MANIFEST";
  public static final String NEW_MANIFEST = "MANIFEST.tmp";

  private static final Pattern NUMBERED = Pattern.compile("(\\d{6}|[1-9]\\d{6,17})\\.(sst|log)");

  public static String tableName(long number) {
    return String.format(Locale.ROOT, "%06d.sst", number);
  }

  public static String logName(long number) {
    return String.format(Locale.ROOT, "%06d.log", number);
  }

  /** The number in the name of a table or log; empty for any other name. */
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

  /** Opens a file that the manifest lists. */
  public ReadableFile openListed(Path file, boolean map) {
    if (!disk.exists(file)) {
      throw new CorruptionException(file, "the manifest lists it");
    }
    return disk.open(file, map);
  }

  /** Opens a table that the manifest lists, and checks its size. */
  public ReadableFile openListed(Manifest.TableEntry table, boolean map) {
    ReadableFile file = openListed(table(table.number()), map);
    long size = file.size();
    if (size != table.bytes()) {
      file.close();
      throw new CorruptionException(
          file.path(),
          Math.min(size, table.bytes()),
          "it has " + size + " bytes, and the manifest says " + table.bytes());
    }
    return file;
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
      Health.LOG.log(System.Logger.Level.WARNING, e.getMessage());
      return false;
    }
  }
}
