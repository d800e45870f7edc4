package dev.varve.cli.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.base.Bytes;
import dev.varve.base.Deadlines;
import dev.varve.base.Printable;
import dev.varve.base.StoredEntry;
import dev.varve.base.StoredKey;
import dev.varve.batch.KeyspaceId;
import dev.varve.inspect.MemtableContents;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Short, printable names for stored keys and entries.
 *
 * @param keyspaces names by id. An id that is not there is shown as a number
 */
public record Labels(Map<Integer, String> keyspaces) {
  /** For a file that is read without its store. */
  public static final Labels NAMELESS = new Labels(Map.of());

  public String key(byte[] stored) {
    int prefixBytes = StoredKey.prefixBytes(stored, 0, stored.length);
    if (stored.length == 0 || prefixBytes > StoredKey.MAX_PREFIX_BYTES) {
      return "?";
    }
    int id = StoredKey.keyspace(stored);
    String key = Printable.quoted(StoredKey.userKey(stored));
    if (id == StoredKey.DEFAULT_KEYSPACE) {
      return key;
    }
    String name =
        keyspaces.getOrDefault(id, id == KeyspaceId.DIRECTORY ? "(keyspace names)" : "#" + id);
    return Printable.of(name.getBytes(UTF_8)) + ":" + key;
  }

  /** Such as {@code "a" = "1"} or {@code "a" deleted}. */
  public String entry(StoredEntry entry) {
    byte[] value = entry.value();
    return switch (entry.kind()) {
      case PUT -> key(entry.key()) + " = " + Printable.quoted(value);
      case DELETE -> key(entry.key()) + " deleted";
      case DELETE_RANGE -> range(entry.key(), value);
      case EXPIRING_PUT ->
          "%s = %s until %s"
              .formatted(
                  key(entry.key()),
                  Printable.quoted(Arrays.copyOfRange(value, Deadlines.BYTES, value.length)),
                  Instant.ofEpochMilli(Bytes.getLong(value, 0)));
    };
  }

  public String range(byte[] start, byte[] end) {
    return key(start) + " up to " + key(end) + " deleted";
  }

  /** The entry after its sequence number. */
  public String version(StoredEntry entry) {
    return "#" + entry.sequence() + " " + entry(entry);
  }

  /** A memtable's range deletions, and then its first versions. */
  public List<String> contents(MemtableContents memtable) {
    return Stream.concat(
            memtable.deletedRanges().stream()
                .map(range -> "#" + range.sequence() + " " + range(range.start(), range.end())),
            memtable.first().stream().map(this::version))
        .toList();
  }
}
