package dev.varve.db;

import dev.varve.manifest.Manifest;
import dev.varve.manifest.StoreDirectory;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The store's own files that the fresh manifest of an opening does not list: replayed logs, and the
 * work that a crash cut short. For the holder of the write lock.
 */
final class Leftovers {
  private final StoreDirectory directory;
  private final List<String> names;

  /** What any manifest has listed since the opening. A crash may bring such a manifest back. */
  private final Set<String> listed = new HashSet<>();

  Leftovers(StoreDirectory directory, List<String> names) {
    this.directory = directory;
    this.names = new ArrayList<>(names);
    if (!names.isEmpty() && directory.holdsStore()) {
      listed.addAll(Manifest.listedByAnyEdit(directory));
    }
  }

  /** Makes room before the fresh manifest is committed. */
  void deleteNeverListed() {
    if (!names.isEmpty()) {
      listed.addAll(Manifest.everListed(directory));
      names.stream()
          .filter(name -> !listed.contains(name))
          .map(directory::file)
          .forEach(directory::discard);
    }
  }

  /** For when the fresh manifest has been committed. */
  void deleteAll() {
    names.stream().map(directory::file).forEach(directory::discard);
    names.clear();
  }
}
