package dev.varve.tools;

import dev.varve.api.BackupInfo;
import dev.varve.compaction.TableSettings;
import dev.varve.disk.Disk;
import dev.varve.disk.ReadableFile;
import dev.varve.disk.WritableFile;
import dev.varve.error.CorruptionException;
import dev.varve.error.StoreLockedException;
import dev.varve.error.VarveException;
import dev.varve.manifest.StoreDirectory;
import dev.varve.manifest.VersionEdit;
import dev.varve.task.Scheduler;
import dev.varve.tools.BackupDescriptor.Content;
import dev.varve.util.Log;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A directory of backups. Each file of a store is kept once, under the hash of its contents, so
 * backups share what they have in common, and the file names of two stores cannot clash.
 *
 * <p>A file gets its name only when it is whole and synced, and a backup's descriptor comes after
 * all its files. Deleting goes the other way round. So a kill at any moment leaves every listed
 * backup whole.
 */
public final class BackupRepository implements AutoCloseable {
  private static final String OBJECTS = "objects";
  private static final String BACKUPS = "backups";
  private static final String INCOMING = "incoming";
  private static final String PARTIAL = "partial";
  private static final Pattern DESCRIPTOR = Pattern.compile("(\\d{6}|[1-9]\\d{6,17})\\.backup");
  private static final Pattern OBJECT = Pattern.compile("[0-9a-f]{64}");
  private static final Duration LOCK_RETRY = Duration.ofMillis(50);

  private final Disk disk;
  private final Path path;
  private final Scheduler clock;
  private final Runnable checkOpen;
  private final Disk.Lock lock;

  /** Where the tables of a store that cannot flush are made. */
  final StoreDirectory incoming;

  /** Waits for whoever else is using the repository. Readers need not wait for each other. */
  private BackupRepository(
      StoreDirectory root, boolean readOnly, Scheduler clock, Runnable checkOpen) {
    this.disk = root.disk();
    this.path = root.path();
    this.clock = clock;
    this.checkOpen = checkOpen;
    this.incoming = new StoreDirectory(disk, path.resolve(INCOMING));
    Disk.Lock taken = null;
    while (taken == null) {
      try {
        taken = root.lock(readOnly);
      } catch (StoreLockedException e) {
        checkOpen.run();
        clock.pause(LOCK_RETRY);
      }
    }
    this.lock = taken;
  }

  /**
   * Creates the repository if the directory is absent or empty. {@code checkOpen} may throw to stop
   * the work.
   */
  public static BackupRepository openToAdd(
      StoreDirectory root, Scheduler clock, Runnable checkOpen) {
    if (root.disk().exists(root.path())
        && !Set.of(OBJECTS, BACKUPS).containsAll(root.visibleNames())
        && !exists(root)) {
      throw new VarveException(root.path() + " is neither empty nor a repository of backups");
    }
    new StoreDirectory(root.disk(), root.file(OBJECTS)).create();
    new StoreDirectory(root.disk(), root.file(BACKUPS)).create();
    return new BackupRepository(root, false, clock, checkOpen);
  }

  public static BackupRepository open(StoreDirectory root, boolean readOnly, Scheduler clock) {
    if (!exists(root)) {
      throw new VarveException("there is no repository of backups in " + root.path());
    }
    return new BackupRepository(root, readOnly, clock, () -> {});
  }

  private static boolean exists(StoreDirectory root) {
    return root.disk().exists(root.file(OBJECTS)) && root.disk().exists(root.file(BACKUPS));
  }

  private Path object(String hash) {
    return path.resolve(OBJECTS).resolve(hash);
  }

  private Path descriptor(long id) {
    return path.resolve(BACKUPS).resolve(String.format(Locale.ROOT, "%06d.backup", id));
  }

  /** Oldest first. */
  private List<Long> ids() {
    return disk.list(path.resolve(BACKUPS)).stream()
        .map(DESCRIPTOR::matcher)
        .filter(Matcher::matches)
        .map(name -> Long.valueOf(name.group(1)))
        .sorted()
        .toList();
  }

  private BackupDescriptor read(long id) {
    if (!disk.exists(descriptor(id))) {
      throw new VarveException(
          "there is no backup %s in %s; it has %s"
              .formatted(id, path, ids().isEmpty() ? "none" : ids()));
    }
    try (ReadableFile file = disk.open(descriptor(id), false)) {
      return BackupDescriptor.read(file, id);
    }
  }

  /** Empty if the descriptor is damaged, which must not stand in the way of the other backups. */
  private Optional<BackupDescriptor> tryRead(long id) {
    try {
      return Optional.of(read(id));
    } catch (CorruptionException e) {
      Log.warning(
          "backup %s is left out until its descriptor is replaced or deleted: %s"
              .formatted(id, e.getMessage()),
          null);
      return Optional.empty();
    }
  }

  /** Oldest first. Each descriptor holds a whole manifest, so they are read one at a time. */
  private Stream<BackupDescriptor> readable() {
    return ids().stream().map(this::tryRead).flatMap(Optional::stream);
  }

  private List<Long> newestFirst() {
    return ids().stream().sorted(Comparator.reverseOrder()).toList();
  }

  /**
   * What the backups of one store have in common. The path alone would not do, since two machines
   * can use the same one. Nor would the identity, which a copy of the store's files shares.
   */
  private record Origin(String path, @Nullable UUID storeId) {
    Origin(BackupDescriptor backup) {
      this(backup.store(), backup.manifest().storeId());
    }
  }

  private static String nameOf(Path store) {
    return store.toAbsolutePath().normalize().toString();
  }

  /**
   * The backup that a new one of this store most likely shares its files with: the store's last.
   * Failing that it is the last from the same path, since the store may have been upgraded or
   * restored in place, or else the repository's last. A wrong guess only costs reading.
   */
  Optional<BackupDescriptor> parentFor(Path store, @Nullable UUID storeId) {
    Origin origin = new Origin(nameOf(store), storeId);
    Optional<BackupDescriptor> samePath = Optional.empty();
    Optional<BackupDescriptor> newest = Optional.empty();
    for (long id : newestFirst()) {
      Optional<BackupDescriptor> backup = tryRead(id);
      if (backup.isPresent() && new Origin(backup.get()).equals(origin)) {
        return backup;
      }
      samePath = samePath.or(() -> backup.filter(other -> other.store().equals(origin.path)));
      newest = newest.or(() -> backup);
    }
    return samePath.isPresent() ? samePath : newest;
  }

  public List<BackupInfo> list() {
    return readable().map(BackupDescriptor::info).toList();
  }

  ReadableFile openObject(Content content) {
    return disk.open(object(content.hash()), false);
  }

  boolean has(Content content) {
    if (!disk.exists(object(content.hash()))) {
      return false;
    }
    try (ReadableFile file = openObject(content)) {
      return file.size() == content.bytes();
    }
  }

  /** Reads the whole file, and hands it on if there is a {@code copy}. */
  Content contentOf(Disk from, Path file, @Nullable WritableFile copy) {
    try (ReadableFile in = from.open(file, false)) {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      StoreCopy.forEachChunk(
          in,
          (chunk, length) -> {
            checkOpen.run();
            digest.update(chunk, 0, length);
            if (copy != null) {
              copy.append(chunk, 0, length);
            }
          });
      return new Content(in.size(), HexFormat.of().formatHex(digest.digest()));
    } catch (NoSuchAlgorithmException e) {
      throw new LinkageError("every JVM has SHA-256", e);
    }
  }

  /** Copies a file in, and reads the copy back. */
  void add(Disk from, Path file, Content expected) {
    Path partial = path.resolve(OBJECTS).resolve(PARTIAL);
    try {
      try (WritableFile out = disk.create(partial)) {
        contentOf(from, file, out);
        out.sync();
      }
      if (!contentOf(disk, partial, null).equals(expected)) {
        throw new VarveException(
            "the copy of "
                + file
                + " in "
                + path
                + " differs from it, so one of the two disks is failing");
      }
      incoming.rename(partial, object(expected.hash()), clock::pause);
    } finally {
      incoming.discard(partial);
    }
  }

  /** Makes a backup of files that have been added. */
  BackupInfo commit(
      Path store, long copiedBytes, VersionEdit manifest, Map<String, Content> files) {
    long id = ids().stream().reduce(0L, Math::max) + 1;
    BackupDescriptor backup =
        new BackupDescriptor(
            id, clock.currentTimeMillis(), nameOf(store), copiedBytes, manifest, files);
    disk.syncDirectory(path.resolve(OBJECTS));
    Path partial = path.resolve(BACKUPS).resolve(PARTIAL);
    byte[] bytes = backup.encode();
    try (WritableFile out = disk.create(partial)) {
      out.append(bytes, 0, bytes.length);
      out.sync();
    }
    incoming.rename(partial, descriptor(id), clock::pause);
    disk.syncDirectory(path.resolve(BACKUPS));
    try (WritableFile renamed = disk.openToAppend(descriptor(id))) {
      renamed.sync(); // Where a directory cannot be synced, this makes the rename durable.
    }
    return read(id).info();
  }

  /** Deletes what {@link #incoming} holds, from this backup or from one that was killed. */
  void clearIncoming() {
    if (disk.exists(incoming.path())) {
      disk.list(incoming.path()).stream()
          .filter(name -> StoreDirectory.numberOf(name).isPresent())
          .map(incoming::file)
          .forEach(disk::delete);
    }
  }

  /** Reads every file of every backup, and throws at the first that is damaged or missing. */
  public List<BackupInfo> verify() {
    List<BackupInfo> backups = new ArrayList<>();
    Set<Content> checked = new HashSet<>();
    for (long id : ids()) {
      BackupDescriptor backup = read(id);
      for (Content content : backup.files().values()) {
        if (checked.add(content)) {
          check(content, null);
        }
      }
      backups.add(backup.info());
    }
    return List.copyOf(backups);
  }

  private void check(Content content, @Nullable WritableFile copy) {
    Path file = object(content.hash());
    boolean missing = !disk.exists(file);
    if (missing || !contentOf(disk, file, copy).equals(content)) {
      String users =
          "it belongs to the backups "
              + readable()
                  .filter(backup -> backup.files().containsValue(content))
                  .map(BackupDescriptor::id)
                  .toList();
      throw missing
          ? new CorruptionException(file, users)
          : new CorruptionException(
              file,
              0,
              "its contents have changed; "
                  + users
                  + ". Delete it, and the next backup copies it again if the store still has it");
    }
  }

  public long newest() {
    return ids().stream()
        .reduce(Math::max)
        .orElseThrow(() -> new VarveException("there is no backup in " + path));
  }

  /** If it fails, it takes its files away again. If it is killed, what it leaves does not open. */
  public BackupInfo restore(long id, StoreDirectory target, TableSettings settings) {
    BackupDescriptor backup = read(id);
    StoreCopy copy = new StoreCopy(target, 0, settings);
    try (copy) {
      backup
          .files()
          .forEach(
              (name, content) -> {
                try (WritableFile out = target.disk().create(target.file(name))) {
                  check(content, out);
                  out.sync();
                }
              });
      copy.finish(backup.manifest());
    } catch (VarveException e) {
      Stream.of(
              List.of(StoreDirectory.MANIFEST, StoreDirectory.NEW_MANIFEST),
              backup.files().keySet(),
              List.of(StoreDirectory.LOCK, StoreCopy.UNFINISHED))
          .flatMap(Collection::stream)
          .map(target::file)
          .forEach(target::discard);
      throw e;
    }
    return backup.info();
  }

  /**
   * Deletes all backups but the newest of each store, and then the files that no backup needs.
   * Returns the ids of those deleted, oldest first.
   *
   * <p>A backup without an identity may be the last of its store whatever others have its path, so
   * it stays.
   *
   * <p>A damaged descriptor does not say whose it is or what it needs. So it stays, counts for no
   * store, and keeps the files that no other descriptor accounts for.
   */
  public List<Long> keepLast(int count) {
    Map<Origin, Integer> seenByStore = new HashMap<>();
    Deque<Long> old = new ArrayDeque<>();
    Set<String> needed = new HashSet<>();
    Set<String> released = new HashSet<>();
    boolean allRead = true;
    for (long id : newestFirst()) {
      BackupDescriptor backup = tryRead(id).orElse(null);
      if (backup == null) {
        allRead = false;
      } else if (backup.manifest().storeId() == null
          || seenByStore.merge(new Origin(backup), 1, Integer::sum) <= count) {
        backup.files().values().forEach(content -> needed.add(content.hash()));
      } else {
        backup.files().values().forEach(content -> released.add(content.hash()));
        old.addFirst(id);
      }
    }
    old.forEach(id -> disk.delete(descriptor(id)));
    disk.syncDirectory(path.resolve(BACKUPS));
    for (String name : disk.list(path.resolve(OBJECTS))) {
      boolean accountedFor = allRead ? OBJECT.matcher(name).matches() : released.contains(name);
      if (name.equals(PARTIAL) || (accountedFor && !needed.contains(name))) {
        disk.delete(object(name));
      }
    }
    clearIncoming();
    return List.copyOf(old);
  }

  @Override
  public void close() {
    lock.close();
  }
}
