package dev.varve.db;

import dev.varve.api.Keyspace;
import dev.varve.api.StoreAccess;
import dev.varve.api.Transaction;

/** One keyspace of a transaction as users hold it. All of them share a {@link TransactionState}. */
final class DbTransaction extends DbWriter implements Transaction {
  private final TransactionState state;

  DbTransaction(OpenReads reads, KeyspaceData keyspace, TransactionState state) {
    super(reads, keyspace, state);
    this.state = state;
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
    return new DbTransaction(reads, KeyspaceHandle.of(other, reads).keyspace, state);
  }

  @Override
  public void commit() {
    state.commit(true);
  }

  @Override
  public void close() {
    state.end("the transaction has ended");
  }
}
