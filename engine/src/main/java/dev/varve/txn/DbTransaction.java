package dev.varve.txn;

import dev.varve.api.Keyspace;
import dev.varve.api.StoreAccess;
import dev.varve.api.Transaction;
import dev.varve.read.KeyspaceData;
import dev.varve.read.OpenReads;
import dev.varve.write.KeyspaceWriter;

/** One keyspace of a transaction as users hold it. All of them share a {@link TransactionState}. */
final class DbTransaction extends KeyspaceWriter implements Transaction {
  private final TransactionState state;
  private final boolean mayCommit;

  DbTransaction(OpenReads reads, KeyspaceData keyspace, TransactionState state, boolean mayCommit) {
    super(reads, keyspace, state, state);
    this.state = state;
    this.mayCommit = mayCommit;
  }

  @Override
  public StoreAccess keyspace(Keyspace other) {
    return new DbTransaction(reads, sibling(other).keyspace, state, mayCommit);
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
