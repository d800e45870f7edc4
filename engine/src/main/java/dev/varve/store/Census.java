package dev.varve.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.api.Codecs;
import dev.varve.base.Cursor;
import dev.varve.base.KeyCopy;
import dev.varve.base.StoredKey;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.batch.Draft;
import dev.varve.batch.KeyspaceId;
import dev.varve.keyspace.Keyspaces;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Passes a store's entries through, and notes which keyspaces they have and what those are called.
 */
final class Census extends Cursor {
  private final Cursor source;
  private final KeyCopy lastKey = new KeyCopy();
  private final NavigableSet<Integer> withEntries = new TreeSet<>();
  private final NavigableMap<Integer, String> names =
      new TreeMap<>(Map.of(StoredKey.DEFAULT_KEYSPACE, ""));
  private long entries;
  private int nextId = 1;

  Census(Cursor source) {
    this.source = source;
  }

  @Override
  public boolean seek(byte[] bound) {
    return source.seek(bound) && note();
  }

  @Override
  public boolean next() {
    return source.next() && note();
  }

  private boolean note() {
    setEntry(source);
    int keyspace = StoredKey.keyspace(key, 0, StoredKey.prefixBytes(key, 0, keyLength));
    boolean newest = !lastKey.matches(this);
    lastKey.set(this);
    if (!newest || Trailer.type(trailer) == ValueType.DELETE) {
      return true;
    } else if (keyspace != KeyspaceId.DIRECTORY) {
      entries++;
      withEntries.add(Math.max(0, keyspace));
    } else if (valueLength == Integer.BYTES) {
      noteName(new String(StoredKey.userKey(lastKey.toArray()), UTF_8));
    }
    return true;
  }

  private void noteName(String name) {
    int id = Codecs.INTEGER.decode(Arrays.copyOfRange(value, valueFrom, valueFrom + valueLength));
    if (name.isEmpty()) {
      nextId = id;
    } else if (id > 0 && id < KeyspaceId.DIRECTORY) {
      names.put(id, name);
    }
  }

  /**
   * Names the keyspaces whose names were lost, and returns the entries that say so; none if all is
   * well.
   */
  Draft repairs() {
    Map<String, Integer> added = new TreeMap<>();
    withEntries.stream()
        .filter(id -> !names.containsKey(id))
        .forEach(id -> added.put("salvaged-" + id, id));
    added.forEach((name, id) -> names.put(id, name));
    return added.isEmpty() && nextId > names.lastKey()
        ? new Draft()
        : Keyspaces.entriesFor(added, Math.max(nextId, names.lastKey() + 1));
  }

  /** Each keyspace's name by its id; the store's own has the empty name. */
  Map<Integer, String> names() {
    return names;
  }

  /** The users' keys that are not deleted. */
  long entries() {
    return entries;
  }
}
