package dev.varve.keyspace;

import static java.util.Objects.requireNonNull;

import dev.varve.api.KeyRange;
import dev.varve.api.Keyspace;
import dev.varve.api.WriteBatch;
import dev.varve.base.KeySpan;
import dev.varve.read.KeyspaceData;
import dev.varve.read.OpenReads;
import dev.varve.read.ReadViewSource;
import dev.varve.wal.Batch;
import dev.varve.write.Committer;
import dev.varve.write.Conditions;
import dev.varve.write.KeyspaceWriter;
import dev.varve.write.Preconditions;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** A keyspace as users hold it: the store's reads and writes, under a name. */
public final class NamedKeyspace extends KeyspaceWriter implements Keyspace {
  private final Committer committer;
  private final Consumer<KeySpan> compaction;

  public NamedKeyspace(
      OpenReads reads, Committer committer, Consumer<KeySpan> compaction, KeyspaceData keyspace) {
    super(reads, keyspace, ReadViewSource.latest(reads.versions), committer);
    this.committer = committer;
    this.compaction = compaction;
  }

  /** Another keyspace of the same store. */
  NamedKeyspace withName(int id, String name) {
    return new NamedKeyspace(reads, committer, compaction, new KeyspaceData(id, name));
  }

  /**
   * Commits a user's batch. Writes that name no keyspace go to this one. If a condition of the
   * batch does not hold, writes nothing and returns that condition.
   */
  public Optional<WriteBatch.Condition> write(WriteBatch batch) {
    List<KeyspaceData> keyspaces =
        requireNonNull(batch, "batch").keyspaces().stream()
            .map(each -> sibling(each).keyspace)
            .toList();
    List<WriteBatch.Condition> wanted = batch.conditions();
    Conditions conditions =
        wanted.isEmpty() ? null : new Conditions(wanted.stream().map(this::conditionOf).toList());
    return committer.write(Batch.of(batch.toByteArray()), new Preconditions(keyspaces, conditions))
        ? Optional.empty()
        : Optional.of(wanted.get(requireNonNull(conditions).firstFailure()));
  }

  private Conditions.Condition conditionOf(WriteBatch.Condition wanted) {
    return Conditions.hasValue(
        wanted.keyspace() == null ? this : sibling(wanted.keyspace()),
        wanted.key(),
        wanted.value());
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
