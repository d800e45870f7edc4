package dev.varve.db;

import dev.varve.api.Keyspace;
import dev.varve.api.StoreAccess;
import dev.varve.api.Transaction;

/** One keyspace of a transaction as users hold it. All of them share a {@link TransactionState}. */
final class DbTransaction extends DbWriter implements Transaction {
  private final TransactionState state;
  private final boolean mayCommit;

  DbTransaction(OpenReads reads, KeyspaceData keyspace, TransactionState state, boolean mayCommit) {
    super(reads, keyspace, state);
    this.state = state;
    this.mayCommit = mayCommit;
  }

  @Override
  void write(byte[] batch) {
    state.write(batch, keyspace);
  }

  /** The check is a read like any other, so the commit makes sure that it still holds. */
  @Override
  boolean writeIf(byte[] batch, ExpectedValues.Expected expected) {
    boolean holds = expected.holds();
    if (holds && batch.length > 0) {
      write(batch);
    }
    return holds;
  }

  @Override
  public StoreAccess keyspace(Keyspace other) {
    return new DbTransaction(reads, KeyspaceHandle.of(other, reads).keyspace, state, mayCommit);
  }

  @Override
  public void commit() {
    if (!mayCommit) {
      throw new IllegalStateException(
          "transact commits when its function returns; to commit yourself, use begin");
    }
    state.commit(false);
  }

  @Override
  public void close() {
    state.end("the transaction has ended");
  }
}
