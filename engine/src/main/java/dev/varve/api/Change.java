package dev.varve.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.base.ByteReader;
import dev.varve.base.Deadlines;
import dev.varve.base.KeySpan;
import dev.varve.base.MalformedException;
import dev.varve.base.MergeOperand;
import dev.varve.base.StoredKey;
import dev.varve.base.ValueType;
import dev.varve.util.Bytes;
import dev.varve.util.Printable;
import dev.varve.wal.BatchReader;
import dev.varve.wal.CommitHeader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One write of a {@link Commit}. Asking it for what its kind does not have throws {@link
 * IllegalStateException}. The arrays are the caller's to keep or change.
 */
public final class Change {
  /** What it does. */
  public enum Kind {
    /** Gives the {@code key} a {@code value}. */
    PUT,
    /** Deletes the {@code key}. */
    DELETE,
    /** Deletes a {@code range} of keys. */
    DELETE_RANGE,
    /** Adds an {@code amount} to the counter under the {@code key}. */
    ADD,
    /** Appends a {@code value} to that of the {@code key}. */
    APPEND,
    /** Creates the keyspace, unless it is there. */
    CREATE_KEYSPACE,
    /** Drops the keyspace with all its keys. */
    DROP_KEYSPACE
  }

  private final Kind kind;
  private final String keyspace;
  private final byte[] key;

  /** For a range, its end; null if it has none. */
  private final byte @Nullable [] value;

  private final long deadline;
  private final long millis;

  private Change(
      Kind kind, String keyspace, byte[] key, byte @Nullable [] value, long deadline, long millis) {
    this.kind = kind;
    this.keyspace = keyspace;
    this.key = key;
    this.value = value;
    this.deadline = deadline;
    this.millis = millis;
  }

  /** The changes in a chunk of a commit, without the entries that the store keeps for itself. */
  static List<Change> decode(CommitHeader header, ByteReader chunk) {
    List<Change> changes = new ArrayList<>();
    long millis = header.position().millis();
    BatchReader write =
        new BatchReader(chunk.array(), chunk.position(), chunk.position() + chunk.remaining());
    while (write.next()) {
      byte[] stored = write.copyKey();
      int id = StoredKey.keyspace(stored);
      byte[] key = StoredKey.userKey(stored);
      if (KeySpan.NAMES.contains(stored, 0, stored.length)) {
        Kind kind = write.type() == ValueType.DELETE ? Kind.DROP_KEYSPACE : Kind.CREATE_KEYSPACE;
        if (kind == Kind.DROP_KEYSPACE) {
          write.next(); // The range deletion of its keys comes next, and is part of the drop.
        }
        changes.add(new Change(kind, new String(key, UTF_8), key, null, Deadlines.NEVER, millis));
      } else if (id != StoredKey.NAMES_KEYSPACE) {
        String name = id == StoredKey.DEFAULT_KEYSPACE ? "" : header.keyspaces().get(id);
        MalformedException.check(name != null, "a keyspace has no name");
        changes.add(decode(write, requireNonNull(name), id, key, millis));
      }
    }
    return changes;
  }

  private static Change decode(
      BatchReader write, String keyspace, int id, byte[] key, long millis) {
    ValueType type = write.type();
    byte[] bytes = write.array();
    int from = write.valueFrom();
    return switch (type) {
      case PUT, EXPIRING_PUT ->
          new Change(
              Kind.PUT,
              keyspace,
              key,
              Arrays.copyOfRange(bytes, from + type.deadlineBytes(), write.end()),
              Deadlines.of(type, bytes, from),
              millis);
      case DELETE -> new Change(Kind.DELETE, keyspace, key, null, Deadlines.NEVER, millis);
      case DELETE_RANGE -> {
        byte[] end = write.copyValue();
        yield new Change(
            Kind.DELETE_RANGE,
            keyspace,
            key,
            Arrays.equals(end, StoredKey.endOf(id)) ? null : StoredKey.userKey(end),
            Deadlines.NEVER,
            millis);
      }
      case ADD, APPEND -> {
        long time = MergeOperand.timeOf(bytes, from);
        long lifetime = MergeOperand.lifetimeOf(bytes, from);
        yield new Change(
            type == ValueType.ADD ? Kind.ADD : Kind.APPEND,
            keyspace,
            key,
            Arrays.copyOfRange(bytes, from + MergeOperand.HEADER_BYTES, write.end()),
            lifetime == 0 ? Deadlines.NEVER : Deadlines.after(time, lifetime),
            time);
      }
      default -> throw new MalformedException("a write has the type " + type);
    };
  }

  /** What it does. */
  public Kind kind() {
    return kind;
  }

  /** The name of its keyspace; empty for the store's own keys. */
  public String keyspace() {
    return keyspace;
  }

  /** The key of a put, a deletion, an add or an append. */
  public byte[] key() {
    checkHas("key", hasKey());
    return key;
  }

  /** The value of a put, or what an append adds. */
  public byte[] value() {
    checkHas("value", kind == Kind.PUT || kind == Kind.APPEND);
    return requireNonNull(value);
  }

  /** What an add adds. */
  public long amount() {
    checkHas("amount", kind == Kind.ADD);
    return Bytes.getLong(requireNonNull(value), 0);
  }

  /** The keys that a range deletion covers. */
  public KeyRange range() {
    checkHas("range", kind == Kind.DELETE_RANGE);
    return value == null ? KeyRange.from(key) : KeyRange.between(key, value);
  }

  /** The deadline of a put. For an add or an append, the one that its key has after the commit. */
  public Optional<Instant> expiresAt() {
    return Deadlines.toInstant(deadline);
  }

  /**
   * When it took effect. An add or an append starts from nothing if its key had expired by then.
   * That can be before the time of the commit, as it is in the feed of a standby.
   */
  public Instant time() {
    return Instant.ofEpochMilli(millis);
  }

  private boolean hasKey() {
    return kind == Kind.PUT || kind == Kind.DELETE || kind == Kind.ADD || kind == Kind.APPEND;
  }

  private void checkHas(String part, boolean has) {
    if (!has) {
      throw new IllegalStateException("a change of the kind " + kind + " has no " + part);
    }
  }

  @Override
  public String toString() {
    return kind
        + (keyspace.isEmpty() ? "" : " " + Printable.quoted(keyspace.getBytes(UTF_8)))
        + (hasKey() ? " " + Printable.quoted(key) : "")
        + switch (kind) {
          case PUT, APPEND -> " " + Printable.quoted(value());
          case ADD -> " " + amount();
          case DELETE_RANGE -> " " + range();
          default -> "";
        }
        + expiresAt().map(time -> " until " + time).orElse("");
  }
}
