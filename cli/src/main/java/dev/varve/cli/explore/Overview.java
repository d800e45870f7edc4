package dev.varve.cli.explore;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.Inspector;
import dev.varve.Inspector.MemtableContents;
import dev.varve.Inspector.PlacedTable;
import dev.varve.api.Entry;
import dev.varve.api.FilterPolicy;
import dev.varve.api.KeyRange;
import dev.varve.api.KeyspaceSize;
import dev.varve.api.Scan;
import dev.varve.api.Stats;
import dev.varve.api.StoreAccess;
import dev.varve.api.StoreReader;
import dev.varve.base.StoredKey;
import dev.varve.cli.experiment.KeyAxis;
import dev.varve.cli.experiment.TreeDiagram;
import dev.varve.cli.io.Json;
import dev.varve.cli.layout.LogTail;
import dev.varve.cli.store.History;
import dev.varve.cli.store.Labels;
import dev.varve.cli.store.OpenStore;
import dev.varve.cli.store.ScratchStore;
import dev.varve.cli.store.Target;
import dev.varve.error.CorruptionException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The whole store as the page draws it. */
final class Overview {
  private static final int SHOWN_VERSIONS = 300;
  private static final int SHOWN_KEYSPACES = 8;

  /** Counting the live keys takes a scan. */
  private static final long MAX_COUNTED_VERSIONS = 5_000_000;

  private final Target target;
  private final @Nullable Follower follower;
  private final PageTypes types;
  private @Nullable ObjectNode drawn;

  Overview(Target target, @Nullable Follower follower, PageTypes types) {
    this.target = target;
    this.follower = follower;
    this.types = types;
  }

  /** A user's store can be large, so its picture is kept until {@link #redraw}. */
  ObjectNode toJson() {
    if (follower == null || drawn == null) {
      drawn = draw();
    }
    return drawn.deepCopy();
  }

  void redraw() {
    drawn = null; // If drawing fails, the old picture must not stay.
    drawn = draw();
  }

  /** The live keys nearest to two positions on the key axis. */
  JsonNode keysBetween(double from, double to) {
    OpenStore store = target.open(Target.Intent.READ);
    KeyAxis axis = new KeyAxis(store.inspector());
    Map<Integer, StoreAccess> keyspaces =
        store.allKeyspaces().stream()
            .map(store::existing)
            .collect(Collectors.toMap(Inspector::idOf, keyspace -> keyspace));
    return Json.strings(
        axis.tables().isEmpty()
            ? List.of("", "")
            : Stream.of(from, to)
                .map(
                    position -> {
                      if (position <= 0 || position >= 1) {
                        return position <= 0 ? axis.first() : axis.last();
                      }
                      byte[] near = axis.keyAt(position, List.copyOf(keyspaces.keySet()));
                      Entry live =
                          store
                              .inspector()
                              .quietly(
                                  requireNonNull(keyspaces.get(StoredKey.keyspace(near))),
                                  reader -> reader.ceiling(StoredKey.userKey(near)));
                      return live == null
                          ? near
                          : StoredKey.of(StoredKey.keyspace(near), live.key());
                    })
                .map(types.labels(store)::key)
                .toList());
  }

  private ObjectNode draw() {
    OpenStore store = target.open(Target.Intent.READ);
    Inspector inspector = store.inspector();
    Labels labels = types.labels(store);
    ObjectNode json =
        Json.object()
            .put("directory", target.directory().toString())
            .put("spaceAmplification", versionsPerLiveKey(store));
    json.set("keyspaces", Json.strings(store.db().keyspaces()));
    types.keepOnly(Set.copyOf(store.allKeyspaces()));
    json.set("types", types.toJson());
    json.set("space", space(store.db().stats()));
    json.put(
        "firstKeyspace",
        store.allKeyspaces().stream().filter(name -> hasData(store, name)).findFirst().orElse(""));
    History history = follower != null ? follower.history() : ((ScratchStore) target).history();
    json.set("history", Json.array(history.after(0), Json::of));
    json.set("log", LogTail.of(inspector.logs(), inspector::openFile, labels).toJson());
    json.set("memtable", memtable(inspector.active(SHOWN_VERSIONS), labels));
    json.set(
        "frozen",
        inspector.frozen(SHOWN_VERSIONS).map(frozen -> memtable(frozen, labels)).orElse(null));
    json.set("runs", TreeDiagram.toJson(store, labels));
    KeyAxis axis = new KeyAxis(inspector);
    List<PlacedTable> tables = axis.tables();
    json.put("firstKey", tables.isEmpty() ? "" : labels.key(axis.first()))
        .put("lastKey", tables.isEmpty() ? "" : labels.key(axis.last()));
    return json.set("scratch", target instanceof ScratchStore scratch ? scratch(scratch) : null);
  }

  /** The bytes on disk, by what takes them. */
  private static JsonNode space(Stats stats) {
    List<KeyspaceSize> largest = stats.keyspaceSizes(SHOWN_KEYSPACES);
    ArrayNode shares =
        Json.array(
            largest, size -> Json.object().put("keyspace", size.name()).put("bytes", size.bytes()));
    long rest =
        stats.totalBytes()
            - stats.logBytes()
            - largest.stream().mapToLong(KeyspaceSize::bytes).sum();
    shares.addObject().put("name", "log").put("bytes", stats.logBytes());
    shares.addObject().put("name", "the rest").put("bytes", Math.max(0, rest));
    return shares;
  }

  private static ObjectNode memtable(MemtableContents memtable, Labels labels) {
    return Json.object()
        .put("bytes", memtable.bytes())
        .put("versions", memtable.versions())
        .set("entries", Json.strings(labels.contents(memtable)));
  }

  private static ObjectNode scratch(ScratchStore scratch) {
    Inspector inspector = scratch.open().inspector();
    long put = scratch.bytesPut();
    ObjectNode json =
        Json.object()
            .put("memtableBytes", scratch.memtableBytes())
            .put("bitsPerKey", scratch.filter().bitsPerKey())
            .put("ribbon", scratch.filter().type() == FilterPolicy.Type.RIBBON)
            .put("uniform", scratch.filter().isUniform())
            .put("prefixes", scratch.filter().prefixes().isPresent())
            .put("ranges", scratch.filter().rangeBitsPerKey() > 0)
            .put(
                "snapshot",
                scratch.snapshot().map(ScratchStore.HeldSnapshot::sequence).orElse(null))
            .put("nextStep", scratch.nextStep().orElse(null))
            // Each byte goes to the log once, and then to tables.
            .put(
                "writeAmplification",
                put == 0 ? null : 1 + (double) scratch.history().tableBytesWritten() / put);
    json.set(
        "nextTables",
        Json.strings(inspector.frozen(0).isPresent() ? List.of() : inspector.nextCompaction()));
    return json;
  }

  private static boolean hasData(OpenStore store, String keyspace) {
    try {
      return store
              .inspector()
              .quietly(store.existing(keyspace), reader -> reader.ceiling(new byte[0]))
          != null;
    } catch (CorruptionException e) {
      return true;
    }
  }

  /** Null if no key is live, or there are too many to count. */
  private static @Nullable Double versionsPerLiveKey(OpenStore store) {
    Inspector inspector = store.inspector();
    long versions =
        inspector.tables().stream().mapToLong(table -> table.properties().entries()).sum()
            + store.versionsInMemory();
    if (versions > MAX_COUNTED_VERSIONS) {
      return null;
    }
    try {
      // Each keyspace's name is a live entry too.
      long live =
          store.db().keyspaces().size()
              + store.allKeyspaces().stream()
                  .mapToLong(name -> inspector.quietly(store.existing(name), Overview::count))
                  .sum();
      return live == 0 ? null : (double) versions / live;
    } catch (CorruptionException e) {
      return null; // The page must still open, to show which table is damaged.
    }
  }

  private static long count(StoreReader reader) {
    try (Scan scan = reader.scan(KeyRange.all())) {
      return scan.stream().count();
    }
  }
}
