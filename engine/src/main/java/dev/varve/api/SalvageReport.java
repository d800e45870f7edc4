package dev.varve.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.util.Printable;
import java.util.List;
import java.util.StringJoiner;

/**
 * What {@link dev.varve.Varve#salvage} could not copy. If it lists no loss, the new store holds
 * exactly what the old one did.
 *
 * @param entries the entries in the new store
 * @param losses what is lost, or in doubt
 */
public record SalvageReport(long entries, List<Loss> losses) {
  /** One piece of damage, and what it means for the new store. */
  public sealed interface Loss {
    /** The name of the damaged or missing file. */
    String file();
  }

  /**
   * Part of a table or of a blob file is unreadable. Keys in the range may be missing.
   *
   * @param file the table or blob file
   * @param keyspace the name of the keyspace; empty for the store's own
   * @param range the keys that the part may have held
   * @param mayBeStale whether older tables cover the range, so that a key there may also have an
   *     older value or be back from deletion
   */
  public record LostKeys(String file, String keyspace, KeyRange range, boolean mayBeStale)
      implements Loss {
    @Override
    public String toString() {
      String where =
          keyspace.isEmpty() ? "" : " of keyspace " + Printable.quoted(keyspace.getBytes(UTF_8));
      return file
          + ": keys in "
          + range
          + where
          + " may be missing"
          + (mayBeStale ? " or stale" : "");
    }
  }

  /**
   * Part of the list of keyspaces is unreadable. One that has entries and lost its name is now
   * called {@code salvaged-} and a number; an empty one may be missing, and a dropped one back but
   * empty.
   *
   * @param file the table
   */
  public record LostNames(String file) implements Loss {
    @Override
    public String toString() {
      return file + ": names of keyspaces may be lost; those are now called salvaged-1 and so on";
    }
  }

  /**
   * Records of a log are unreadable. Their keys are unknown, so any key may be missing or stale.
   * The readable records after them were applied.
   *
   * @param file the log
   * @param offset where the unreadable records start
   * @param bytes their size; -1 if the rest of the file is gone and its size is unknown
   */
  public record LostRecords(String file, long offset, long bytes) implements Loss {
    @Override
    public String toString() {
      return "%s: the writes in %s from offset %s are lost, so any key may be stale"
          .formatted(file, bytes < 0 ? "all bytes" : bytes + " bytes", offset);
    }
  }

  /**
   * The manifest is unreadable, so every table and log in the directory was used. Some may be
   * obsolete, and only the manifest says when an ingestion committed, so any key may be stale. A
   * missing file cannot be noticed.
   *
   * @param file the manifest
   */
  public record LostManifest(String file) implements Loss {
    @Override
    public String toString() {
      return file
          + ": unreadable, so every table and log was used; any key may be stale or back from deletion, and an ingested one missing or never committed";
    }
  }

  @Override
  public String toString() {
    StringJoiner lines = new StringJoiner("\n");
    lines.add("copied " + entries + " entries" + (losses.isEmpty() ? "; nothing was lost" : ""));
    losses.forEach(loss -> lines.add(loss.toString()));
    return lines.toString();
  }
}
