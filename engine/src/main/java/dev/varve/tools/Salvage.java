package dev.varve.tools;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.api.Codecs;
import dev.varve.api.SalvageReport;
import dev.varve.base.ForwardingCursor;
import dev.varve.base.InternalCursor;
import dev.varve.base.KeyCopy;
import dev.varve.base.KeySpan;
import dev.varve.base.StoredKey;
import dev.varve.base.Trailer;
import dev.varve.compaction.Flusher;
import dev.varve.compaction.Merge;
import dev.varve.compaction.TableSettings;
import dev.varve.compaction.TableSplitter;
import dev.varve.compaction.TargetSizes;
import dev.varve.disk.Disk;
import dev.varve.error.VarveException;
import dev.varve.keyspace.KeyspaceRegistry;
import dev.varve.manifest.StoreDirectory;
import dev.varve.memtable.Memtable;
import dev.varve.util.Bytes;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import dev.varve.write.MemtableInserter;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Copies what can still be read of a store into a new one, as one merge of all its tables and logs.
 */
public final class Salvage {
  /** The operands that are left of a key are numbered down from this, above its value at 0. */
  private static final long FIRST_OPERAND_SEQUENCE = 1L << 40;

  private Salvage() {}

  public static SalvageReport run(StoreDirectory source, StoreDirectory target, TargetSizes sizes) {
    if (target
        .path()
        .toAbsolutePath()
        .normalize()
        .startsWith(source.path().toAbsolutePath().normalize())) {
      throw new VarveException(
          "cannot salvage into " + target.path() + ": it lies inside " + source.path());
    }
    if (!source.hasStamp(StoreDirectory.MANIFEST)) {
      source.refuseOtherEngine();
    }
    Disk.Lock sourceLock = source.lock(true);
    try (sourceLock;
        SalvageReader damaged = new SalvageReader(source, sizes.memtableBytes());
        StoreCopy copy = new StoreCopy(target, 1, new TableSettings(damaged.settings(), sizes))) {
      KeyspaceCounter live =
          new KeyspaceCounter(
              Merge.ofEverything(damaged.rangeTombstones(), copy.writer)
                  .survivors(damaged.entries(), true));
      List<TableFile> run =
          copy.writer.writeOnlyRun(live, new TableSplitter(sizes, sizes.tableBytes(), () -> {}));
      long lastSequence =
          run.stream().mapToLong(table -> table.properties().maxSequence()).max().orElse(0);
      Version empty = Version.of(Map.of(), 0);
      Memtable names = new Memtable(0);
      names.publish(MemtableInserter.PLAIN.insert(live.nameRepairs(), lastSequence, names));
      copy.finish(
          Flusher.writeOnTop(
              copy.writer, names, empty.with(List.of(), run, empty.lastLevel(), lastSequence)),
          null);
      return new SalvageReport(live.entries, damaged.losses(live.names));
    }
  }

  /** Passes the live entries through, and collects the ids and names of their keyspaces. */
  private static final class KeyspaceCounter extends ForwardingCursor {
    private final NavigableSet<Integer> withEntries = new TreeSet<>();
    private int nextId = 1;

    /** How many operands of the current key have passed. */
    private long operands;

    private final KeyCopy lastKey = new KeyCopy();

    /** Each keyspace's name by its id; the store's own has the empty name. */
    final NavigableMap<Integer, String> names =
        new TreeMap<>(Map.of(StoredKey.DEFAULT_KEYSPACE, ""));

    /** The users' keys. */
    long entries;

    KeyspaceCounter(InternalCursor source) {
      super(source);
    }

    @Override
    protected boolean accept() {
      if (KeySpan.FEEDS.contains(key, 0, keyLength)) {
        return false; // With parts of the store lost, no position in a history of commits is true.
      }
      boolean newKey = !lastKey.matches(source);
      lastKey.set(source);
      // The numbers that the logs were replayed with must not end up in the copy.
      operands = newKey ? 0 : operands;
      if (Trailer.type(trailer).isOperand()) {
        trailer = Trailer.of(FIRST_OPERAND_SEQUENCE - operands++, Trailer.type(trailer));
      }
      int keyspace = StoredKey.keyspace(key, 0, StoredKey.prefixBytes(key, 0, keyLength));
      if (keyspace != StoredKey.NAMES_KEYSPACE) {
        entries += newKey ? 1 : 0;
        withEntries.add(Math.max(0, keyspace));
      } else if (valueLength == Integer.BYTES) {
        String name = new String(StoredKey.userKey(copyKey()), UTF_8);
        int id =
            Codecs.INTEGER.decode(Arrays.copyOfRange(value(), valueFrom, valueFrom + valueLength));
        if (name.isEmpty()) {
          nextId = id;
        } else if (id > 0 && id < StoredKey.NAMES_KEYSPACE) {
          names.put(id, name);
        }
      }
      return true;
    }

    /**
     * Names the keyspaces whose names were lost, and returns the batch that says so; an empty one
     * if all is well.
     */
    byte[] nameRepairs() {
      Map<String, Integer> added = new TreeMap<>();
      withEntries.stream()
          .filter(id -> !names.containsKey(id))
          .forEach(id -> added.put("salvaged-" + id, id));
      added.forEach((name, id) -> names.put(id, name));
      return added.isEmpty() && nextId > names.lastKey()
          ? Bytes.empty()
          : KeyspaceRegistry.batchNaming(added, Math.max(nextId, names.lastKey() + 1));
    }
  }
}
