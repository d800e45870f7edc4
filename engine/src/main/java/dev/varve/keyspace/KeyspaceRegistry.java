package dev.varve.keyspace;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Codecs;
import dev.varve.api.KeyRange;
import dev.varve.api.Keyspace;
import dev.varve.api.Scan;
import dev.varve.base.Limits;
import dev.varve.base.StoredKey;
import dev.varve.compaction.PrefixRules;
import dev.varve.error.DiskFullException;
import dev.varve.read.KeyspaceData;
import dev.varve.read.OpenReads;
import dev.varve.task.Mutex;
import dev.varve.task.StoreStatus;
import dev.varve.util.Bytes;
import dev.varve.wal.Batch;
import dev.varve.wal.BatchWriter;
import dev.varve.write.Committer;
import dev.varve.write.Preconditions;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Owns the names of the keyspaces. They are ordinary entries in a keyspace of their own, so the
 * log, checkpoints and recovery need to know nothing of them, and a drop is one batch.
 *
 * <p>Each name maps to its id, and the empty key to the next id to give out. No id is used twice.
 */
public final class KeyspaceRegistry {

  private final Committer commits;
  private final StoreStatus status;
  private final NamedKeyspace names;
  private final Mutex lock;
  private final PrefixRules prefixes;
  private final Map<String, NamedKeyspace> handedOut = new ConcurrentHashMap<>();

  /** The keyspaces that have an id, but no name in the store until an ingestion commits. */
  private final Map<String, NamedKeyspace> reserved = new HashMap<>();

  public KeyspaceRegistry(
      NamedKeyspace defaultKeyspace,
      Committer commits,
      PrefixRules prefixes,
      StoreStatus status,
      Mutex lock) {
    this.prefixes = prefixes;

    this.commits = commits;
    this.status = status;
    this.lock = lock;
    this.names = defaultKeyspace.withName(StoredKey.NAMES_KEYSPACE, "");
  }

  public OpenReads reads() {
    return names.reads;
  }

  /** What lies behind a user's keyspace, which must be this store's. */
  public KeyspaceData dataOf(Keyspace keyspace) {
    return names.sibling(keyspace).keyspace;
  }

  public Keyspace open(String name) {
    status.checkOpen();
    NamedKeyspace known = handedOut.get(requireNonNull(name, "name"));
    return known != null ? known : lock.locked(() -> lookUp(name).orElseGet(() -> create(name)));
  }

  public Optional<Keyspace> find(String name) {
    status.checkOpen();
    NamedKeyspace known = handedOut.get(requireNonNull(name, "name"));
    return known != null
        ? Optional.of(known)
        : lock.locked(() -> lookUp(name)).map(Keyspace.class::cast);
  }

  /** Unlike {@link #find}, this only reads, and takes no lock. */
  public boolean exists(String name) {
    return names.contains(keyOf(name));
  }

  private Optional<NamedKeyspace> lookUp(String name) {
    return Optional.ofNullable(handedOut.get(name))
        .or(
            () ->
                Optional.ofNullable(names.get(keyOf(name)))
                    .map(id -> handOut(name, Codecs.INTEGER.decode(id))));
  }

  private NamedKeyspace create(String name) {
    NamedKeyspace early = reserved.get(name);
    int id = early != null ? early.id() : nextId();
    write(early != null ? batchNaming(early.keyspace) : batchNaming(Map.of(name, id), id + 1));
    return handOut(name, id);
  }

  /** Gives a keyspace its id without creating it. It keeps that id when it is created later. */
  public NamedKeyspace reserve(String name) {
    return lock.locked(
        () -> lookUp(name).orElseGet(() -> reserved.computeIfAbsent(name, this::takeId)));
  }

  private NamedKeyspace takeId(String name) {
    int id = nextId();
    write(batchNaming(Map.of(), id + 1));
    prefixes.noteKeyspace(name, id);
    return names.withName(id, name);
  }

  private int nextId() {
    byte[] next = names.get(Bytes.empty());
    int id = next == null ? 1 : Codecs.INTEGER.decode(next);
    if (id == StoredKey.NAMES_KEYSPACE) {
      throw new IllegalStateException("the store has used up its keyspace ids");
    }
    return id;
  }

  /** The encoded batch that creates a reserved keyspace. */
  public static byte[] batchNaming(KeyspaceData keyspace) {
    return BatchWriter.single(
        StoredKey.NAMES_KEYSPACE, keyOf(keyspace.name), Codecs.INTEGER.encode(keyspace.id));
  }

  /** The encoded batch that gives keyspaces their names. */
  public static byte[] batchNaming(Map<String, Integer> ids, int nextId) {
    BatchWriter batch = new BatchWriter();
    batch.add(StoredKey.NAMES_KEYSPACE, Bytes.empty(), Codecs.INTEGER.encode(nextId));
    ids.forEach(
        (name, id) -> batch.add(StoredKey.NAMES_KEYSPACE, keyOf(name), Codecs.INTEGER.encode(id)));
    return batch.toArray();
  }

  private NamedKeyspace handOut(String name, int id) {
    prefixes.noteKeyspace(name, id);
    NamedKeyspace early = reserved.remove(name);
    NamedKeyspace keyspace = early != null ? early : names.withName(id, name);
    handedOut.put(name, keyspace);
    return keyspace;
  }

  public boolean drop(String name) {
    status.checkNotReadOnly();
    return lock.locked(
        () -> {
          Optional<NamedKeyspace> found = lookUp(requireNonNull(name, "name"));
          found.ifPresent(this::drop);
          return found.isPresent();
        });
  }

  /**
   * Marks the keyspace as dropped, and then deletes its keys. A write that found it unmarked is
   * therefore ordered before the deletion, and is deleted too.
   */
  private void drop(NamedKeyspace keyspace) {
    BatchWriter batch = new BatchWriter();
    batch.add(StoredKey.NAMES_KEYSPACE, keyOf(keyspace.name()), null);
    batch.addRangeDeletion(keyspace.id(), Bytes.empty(), null);
    handedOut.remove(keyspace.name());
    keyspace.keyspace.setDropped(true);
    try {
      write(batch.toArray());
    } catch (RuntimeException | Error e) {
      // Its keys are still there and reads go on, unless a full disk has left the drop in memory.
      if (!(e instanceof DiskFullException) || names.get(keyOf(keyspace.name())) != null) {
        keyspace.keyspace.setDropped(false);
        handedOut.put(keyspace.name(), keyspace);
      }
      throw e;
    }
  }

  /** For a read-only store that has caught up with its writer, which may have dropped some. */
  public void forgetDropped() {
    lock.runLocked(
        () -> {
          for (NamedKeyspace keyspace : List.copyOf(handedOut.values())) {
            if (!Arrays.equals(
                names.get(keyOf(keyspace.name())), Codecs.INTEGER.encode(keyspace.id()))) {
              keyspace.keyspace.setDropped(true);
              handedOut.remove(keyspace.name());
            }
          }
        });
  }

  public List<String> names() {
    try (Scan scan = names.scan(KeyRange.between(new byte[1], new byte[] {StoredKey.FEEDS}))) {
      return scan.stream().map(entry -> Codecs.STRING.decode(entry.key())).toList();
    }
  }

  private static byte[] keyOf(String name) {
    byte[] key = Codecs.STRING.encode(name);
    Limits.checkName("keyspace", key);
    return key;
  }

  private void write(byte[] batch) {
    commits.write(Batch.of(batch), Preconditions.NONE);
  }
}
