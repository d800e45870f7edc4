package dev.varve.db;

import static java.util.Objects.requireNonNull;

import dev.varve.api.KeyRange;
import dev.varve.api.Keyspace;
import dev.varve.api.WriteBatch;
import dev.varve.base.KeySpan;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A keyspace as users hold it, which may be the store's own. It reads the latest state, and every
 * write goes straight to the {@link CommitQueue}. It inherits {@code get} from {@link DbReader},
 * and {@code put} from {@link DbWriter}.
 */
public final class KeyspaceHandle extends DbWriter implements Keyspace {
  private final CommitQueue commits;
  private final Consumer<KeySpan> compaction;

  KeyspaceHandle(
      OpenReads reads, CommitQueue commits, Consumer<KeySpan> compaction, KeyspaceData keyspace) {
    super(reads, keyspace, ReadViewSource.latest(reads.versions));
    this.compaction = compaction;
    this.commits = commits;
  }

  /** A handle of another keyspace of the same store. */
  KeyspaceHandle sibling(int id, String name) {
    return new KeyspaceHandle(reads, commits, compaction, new KeyspaceData(id, name));
  }

  /**
   * The handle behind a user's keyspace. Another store's id would mean some other keyspace here.
   */
  static KeyspaceHandle of(Keyspace keyspace, OpenReads ofThisStore) {
    if (!(requireNonNull(keyspace, "keyspace") instanceof KeyspaceHandle handle)) {
      throw new IllegalArgumentException("a keyspace must come from Varve.keyspace");
    } else if (!handle.reads.equals(ofThisStore)) {
      throw new IllegalArgumentException(
          "the keyspace "
              + handle.name()
              + " belongs to another store, or to an earlier opening of this one");
    }
    return handle;
  }

  @Override
  void write(byte[] batch) {
    commits.write(batch, keyspace.notDropped);
  }

  /**
   * Commits a user's batch, in which no keyspace means this one. Returns a condition that failed.
   */
  public Optional<WriteBatch.Condition> write(WriteBatch batch) {
    List<KeyspaceData> keyspaces =
        requireNonNull(batch, "batch").keyspaces().stream()
            .map(each -> of(each, reads).keyspace)
            .toList();
    byte[] encoded = batch.toByteArray(Instant.ofEpochMilli(reads.clock.getAsLong()));
    List<WriteBatch.Condition> conditions = batch.conditions();
    ExpectedValues values =
        conditions.isEmpty()
            ? null
            : new ExpectedValues(conditions.stream().map(this::expected).toList());
    return commits.write(encoded, new Preconditions(keyspaces, values))
        ? Optional.empty()
        : Optional.of(conditions.get(requireNonNull(values).firstFailure()));
  }

  private ExpectedValues.Expected expected(WriteBatch.Condition condition) {
    return new ExpectedValues.Expected(
        condition.keyspace() == null ? this : of(condition.keyspace(), reads),
        condition.key(),
        condition.value(),
        ExpectedValues.ANY_DEADLINE);
  }

  @Override
  boolean writeIf(byte[] batch, ExpectedValues.Expected expected) {
    return commits.write(
        batch,
        new Preconditions(keyspace.notDropped.keyspaces(), new ExpectedValues(List.of(expected))));
  }

  @Override
  public void compact(KeyRange range) {
    keyspace.checkNotDropped();
    compaction.accept(spanOf(range));
  }

  @Override
  public int id() {
    return keyspace.id;
  }

  @Override
  public String name() {
    return keyspace.name;
  }

  @Override
  public String toString() {
    return "Keyspace[" + keyspace.name + "]";
  }
}
