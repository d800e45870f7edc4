package dev.varve.cli.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.Inspector.MemtableContents;
import dev.varve.base.BlobReference;
import dev.varve.base.Deadlines;
import dev.varve.base.MergeOperand;
import dev.varve.base.RangeTombstone;
import dev.varve.base.StoredEntry;
import dev.varve.base.StoredKey;
import dev.varve.base.ValueSummary;
import dev.varve.cli.io.EntryTypes;
import dev.varve.cli.io.Screen;
import dev.varve.manifest.StoreDirectory;
import dev.varve.sstable.blob.BlobFormat;
import dev.varve.util.Bytes;
import dev.varve.util.Printable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Short, printable names for stored keys and entries.
 *
 * @param keyspaces names by id. An id that is not there is shown as a number
 * @param maxBytes where a key or value is cut short
 * @param types by the name of a keyspace
 */
public record Labels(
    Map<Integer, String> keyspaces, int maxBytes, Function<String, EntryTypes> types) {
  public Labels(Map<Integer, String> keyspaces) {
    this(keyspaces, Printable.SHORT_CHARACTERS, keyspace -> EntryTypes.BYTES);
  }

  /** For a page, which has room for keys that differ only near their ends. */
  public Labels wide() {
    return new Labels(keyspaces, 500, types);
  }

  public Labels typed(Function<String, EntryTypes> chosen) {
    return new Labels(keyspaces, maxBytes, chosen);
  }

  private EntryTypes typesOf(byte[] stored) {
    int id = StoredKey.keyspace(stored);
    return id == StoredKey.NAMES_KEYSPACE
        ? EntryTypes.BYTES
        : types.apply(id == StoredKey.DEFAULT_KEYSPACE ? "" : keyspaces.getOrDefault(id, "#" + id));
  }

  private String value(StoredEntry entry, int from) {
    byte[] value = Arrays.copyOfRange(entry.value(), from, entry.value().length);
    return isWhole(entry.key())
        ? typesOf(entry.key()).value().label(value, maxBytes)
        : quoted(value);
  }

  private static boolean isWhole(byte[] stored) {
    return stored.length > 0
        && StoredKey.prefixBytes(stored, 0, stored.length) <= StoredKey.MAX_PREFIX_BYTES;
  }

  public String quoted(byte[] bytes) {
    return Printable.quoted(bytes, maxBytes);
  }

  /** For a file that is read without its store. */
  public static final Labels NAMELESS = new Labels(Map.of());

  public String key(byte[] stored) {
    if (!isWhole(stored)) {
      return "?";
    }
    int id = StoredKey.keyspace(stored);
    String key = typesOf(stored).key().label(StoredKey.userKey(stored), maxBytes);
    if (id == StoredKey.DEFAULT_KEYSPACE) {
      return key;
    }
    String name =
        keyspaces.getOrDefault(id, id == StoredKey.NAMES_KEYSPACE ? "(keyspace names)" : "#" + id);
    return Printable.of(name.getBytes(UTF_8)) + ":" + key;
  }

  /** Such as {@code "a" = "1"} or {@code "a" deleted}. */
  public String entry(StoredEntry entry) {
    byte[] value = entry.value();
    return switch (entry.type()) {
      case PUT -> key(entry.key()) + " = " + value(entry, 0);
      case DELETE -> key(entry.key()) + " deleted";
      case DELETE_RANGE -> range(entry.key(), value);
      case EXPIRING_PUT ->
          "%s = %s%s".formatted(key(entry.key()), value(entry, Deadlines.BYTES), until(value));
      case BLOB_REFERENCE -> {
        BlobReference blob = BlobReference.decode(value, 0);
        yield Screen.format(
            "%s = %s at %,d in %s%s",
            key(entry.key()),
            Screen.count(blob.valueLength(), "byte"),
            blob.offset(),
            StoreDirectory.blobName(blob.file()),
            until(value));
      }
      case LOGGED_BLOB ->
          "%s = %s as a blob%s"
              .formatted(
                  key(entry.key()),
                  Screen.count(BlobFormat.valueLength(value, Deadlines.BYTES), "byte"),
                  until(value));
      case ADD -> key(entry.key()) + " add " + Bytes.getLong(value, MergeOperand.HEADER_BYTES);
      case SUMMARY -> {
        ValueSummary summary = ValueSummary.of(entry.type(), value, 0, value.length);
        yield "%s has %s in the pieces below%s"
            .formatted(
                key(entry.key()),
                Screen.count(summary.length(), "byte"),
                until(summary.deadline()));
      }
      case APPEND ->
          key(entry.key())
              + " append "
              + quoted(Arrays.copyOfRange(value, MergeOperand.HEADER_BYTES, value.length));
    };
  }

  private static String until(byte[] storedValue) {
    return until(Bytes.getLong(storedValue, 0));
  }

  private static String until(long deadline) {
    return Deadlines.toInstant(deadline).map(instant -> " until " + instant).orElse("");
  }

  public String range(byte[] start, byte[] end) {
    return key(start) + " up to " + key(end) + " deleted";
  }

  /** The entry after its sequence number. */
  public String version(StoredEntry entry) {
    return "#" + entry.sequence() + " " + entry(entry);
  }

  public String version(RangeTombstone tombstone) {
    return "#" + tombstone.sequence() + " " + range(tombstone.start(), tombstone.end());
  }

  /** To follow a count of entries or keys: {@code ", 2 range tombstones"}, or nothing for none. */
  public static String andRangeTombstones(long count) {
    return count == 0 ? "" : ", " + Screen.count(count, "range tombstone");
  }

  /** A memtable's range tombstones, and then its first versions. */
  public List<String> contents(MemtableContents memtable) {
    return Stream.concat(
            memtable.deletedRanges().stream().map(this::version),
            memtable.first().stream().map(this::version))
        .toList();
  }
}
