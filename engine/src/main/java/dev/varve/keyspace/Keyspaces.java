package dev.varve.keyspace;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Codecs;
import dev.varve.api.KeyRange;
import dev.varve.api.Keyspace;
import dev.varve.api.Scan;
import dev.varve.api.StoreAccess;
import dev.varve.base.Bytes;
import dev.varve.batch.Draft;
import dev.varve.batch.Guard;
import dev.varve.batch.KeyspaceId;
import dev.varve.read.ReadPath;
import dev.varve.task.Health;
import dev.varve.write.WritePath;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * Owns the names of the keyspaces. They are ordinary entries in a keyspace of their own, so the
 * log, checkpoints and recovery need to know nothing of them, and a drop is one batch.
 *
 * <p>Each name maps to its id, and the empty key to the next id to give out.
 */
public final class Keyspaces {
  private static final int MAX_NAME_BYTES = 255;
  private static final KeyspaceId NAMES = new KeyspaceId(KeyspaceId.DIRECTORY, "");

  private final ReadPath reads;
  private final WritePath writes;
  private final Health health;
  private final KeyspaceAccess directory;
  private final KeyspaceAccess own;
  private final ReentrantLock lock = new ReentrantLock();
  private final Map<String, KeyspaceAccess> handedOut = new ConcurrentHashMap<>();
  private final Set<KeyspaceId> ours =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  public Keyspaces(ReadPath reads, WritePath writes, Health health) {
    this.reads = reads;
    this.writes = writes;
    this.health = health;
    this.directory = new KeyspaceAccess(reads, writes, NAMES);
    this.own = new KeyspaceAccess(reads, writes, KeyspaceId.DEFAULT);
  }

  /** The keyspace that the store's own methods act on. */
  public StoreAccess own() {
    return own;
  }

  public Keyspace open(String name) {
    health.checkOpen();
    KeyspaceAccess known = handedOut.get(requireNonNull(name, "name"));
    return known != null ? known : locked(() -> find(name).orElseGet(() -> create(name)));
  }

  private Optional<KeyspaceAccess> find(String name) {
    return Optional.ofNullable(handedOut.get(name))
        .or(
            () ->
                Optional.ofNullable(directory.get(keyOf(name)))
                    .map(id -> adopt(name, Codecs.INTEGER.decode(id))));
  }

  private KeyspaceAccess create(String name) {
    byte[] next = directory.get(Bytes.empty());
    int number = next == null ? 1 : Codecs.INTEGER.decode(next);
    if (number == KeyspaceId.DIRECTORY) {
      throw new IllegalStateException("the store has used up its keyspace ids");
    }
    writes.write(entriesFor(Map.of(name, number), number + 1));
    return adopt(name, number);
  }

  /** The entries that give keyspaces their names. */
  public static Draft entriesFor(Map<String, Integer> ids, int nextId) {
    Draft draft = new Draft().set(NAMES, Bytes.empty(), Codecs.INTEGER.encode(nextId));
    ids.forEach((name, id) -> draft.set(NAMES, keyOf(name), Codecs.INTEGER.encode(id)));
    return draft;
  }

  private KeyspaceAccess adopt(String name, int number) {
    KeyspaceAccess keyspace = new KeyspaceAccess(reads, writes, new KeyspaceId(number, name));
    ours.add(keyspace.id());
    handedOut.put(name, keyspace);
    return keyspace;
  }

  public boolean drop(String name) {
    health.checkWritable();
    return locked(
        () -> {
          Optional<KeyspaceAccess> found = find(requireNonNull(name, "name"));
          found.ifPresent(this::drop);
          return found.isPresent();
        });
  }

  /**
   * Marked first: a write that still sees it unmarked at commit is ahead of the deletion in the
   * queue.
   */
  private void drop(KeyspaceAccess keyspace) {
    handedOut.remove(keyspace.name());
    keyspace.id().markDropped(true);
    Draft draft =
        new Draft()
            .set(NAMES, keyOf(keyspace.name()), null)
            .deleteRange(keyspace.id(), Bytes.empty(), null);
    try {
      writes.write(draft.encode(() -> 0), Guard.NONE);
    } catch (RuntimeException | Error e) {
      keyspace.id().markDropped(false); // Its keys are still there, and reads go on.
      handedOut.put(keyspace.name(), keyspace);
      throw e;
    }
  }

  public List<String> names() {
    try (Scan scan = directory.scan(KeyRange.from(new byte[1]))) {
      return scan.stream().map(entry -> Codecs.STRING.decode(entry.key())).toList();
    }
  }

  /** Another store's id would mean some other keyspace here. */
  public void checkOurs(KeyspaceId id) {
    if (!id.equals(KeyspaceId.DEFAULT) && !ours.contains(id)) {
      throw new IllegalArgumentException(
          "the keyspace "
              + id.name()
              + " belongs to another store, or to an earlier opening of this one");
    }
  }

  /** The key of a name's entry. Refuses a name that is empty or too long. */
  public static byte[] keyOf(String name) {
    byte[] key = Codecs.STRING.encode(name);
    if (key.length == 0 || key.length > MAX_NAME_BYTES) {
      throw new IllegalArgumentException(
          "a keyspace's name must have from 1 to " + MAX_NAME_BYTES + " bytes, not " + key.length);
    }
    return key;
  }

  private <T> T locked(Supplier<T> work) {
    lock.lock();
    try {
      return work.get();
    } finally {
      lock.unlock();
    }
  }
}
