package dev.varve.testkit;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The names on a simulated disk, and which changes to them would survive a loss of power. */
final class Names {
  /** Stands for every directory. */
  static final Inode DIRECTORY = new Inode();

  /** A create has no {@code removed}, a delete no {@code added}, and a rename both, atomically. */
  private record Change(Path directory, @Nullable Path removed, @Nullable Path added, Inode inode) {
    void applyTo(Map<Path, Inode> names) {
      if (removed != null) {
        names.remove(removed, inode);
      }
      if (added != null) {
        names.put(added, inode);
      }
    }
  }

  private final Map<Path, Inode> live = new TreeMap<>();
  private final Map<Path, Inode> durable = new TreeMap<>();
  private final List<Change> unsynced = new ArrayList<>();

  @Nullable Inode get(Path path) {
    return path.getParent() == null ? DIRECTORY : live.get(path);
  }

  /** The size of all files. Two names of one count once. */
  long bytes() {
    return live.values().stream().distinct().mapToLong(Inode::length).sum();
  }

  List<String> list(Path directory) {
    return live.keySet().stream()
        .filter(path -> directory.equals(path.getParent()))
        .map(path -> String.valueOf(path.getFileName()))
        .toList();
  }

  void change(@Nullable Path removed, @Nullable Path added, Inode inode) {
    Path directory = requireNonNull(requireNonNull(added != null ? added : removed).getParent());
    Change change = new Change(directory, removed, added, inode);
    change.applyTo(live);
    unsynced.add(change);
  }

  void sync(Path directory) {
    Predicate<Change> isHere = change -> change.directory.equals(directory);
    unsynced.stream().filter(isHere).forEach(change -> change.applyTo(durable));
    unsynced.removeIf(isHere);
  }

  /** Makes every change so far durable, as a file system does when it commits its journal. */
  void syncAll() {
    unsynced.forEach(change -> change.applyTo(durable));
    unsynced.clear();
  }

  /** A copy that shares nothing, with the unsynced changes still unsynced. */
  Names copy() {
    UnaryOperator<Inode> copier = once(Inode::copy);
    Names copy = new Names();
    live.forEach((path, inode) -> copy.live.put(path, copier.apply(inode)));
    durable.forEach((path, inode) -> copy.durable.put(path, copier.apply(inode)));
    for (Change change : unsynced) {
      copy.unsynced.add(
          new Change(change.directory, change.removed, change.added, copier.apply(change.inode)));
    }
    return copy;
  }

  /**
   * Keeps or drops each unsynced change on its own, or if they are {@code ordered}, keeps a prefix.
   */
  Names afterPowerLoss(Random random, boolean ordered) {
    Map<Path, Inode> survivors = new TreeMap<>(durable);
    Stream<Change> kept =
        ordered
            ? unsynced.stream().limit(random.nextInt(unsynced.size() + 1))
            : unsynced.stream().filter(change -> random.nextBoolean());
    kept.forEach(change -> change.applyTo(survivors));
    UnaryOperator<Inode> crash = once(inode -> inode.afterPowerLoss(random));
    Names after = new Names();
    survivors.forEach(
        (path, inode) -> {
          if (after.get(requireNonNull(path.getParent())) != null) {
            after.live.put(path, crash.apply(inode));
          }
        });
    after.durable.putAll(after.live);
    return after;
  }

  /** Two names of one file must stay one file. */
  private static UnaryOperator<Inode> once(UnaryOperator<Inode> transform) {
    IdentityHashMap<Inode, Inode> done = new IdentityHashMap<>();
    done.put(DIRECTORY, DIRECTORY);
    return inode -> done.computeIfAbsent(inode, transform);
  }
}
