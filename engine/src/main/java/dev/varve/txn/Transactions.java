package dev.varve.txn;

import dev.varve.api.Transaction;
import dev.varve.error.ConflictException;
import dev.varve.read.KeyspaceData;
import dev.varve.read.OpenReads;
import dev.varve.write.Committer;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Starts a store's transactions, and runs a function in one until it commits.
 *
 * <p>Retrying alone would let a long transaction lose to short ones for ever. So one that keeps
 * losing takes a {@link Reservations reservation}: first of the keys that it read the last time,
 * and if that is not enough, of the whole store.
 */
public final class Transactions {
  private static final int ATTEMPTS_BEFORE_RESERVING_ALL =
      2 * Reservations.ATTEMPTS_BEFORE_RESERVING;

  private final OpenReads reads;
  private final KeyspaceData defaultKeyspace;
  private final Committer store;
  private final Reservations reservations;
  private final LongAdder conflicts = new LongAdder();

  public Transactions(
      OpenReads reads, KeyspaceData defaultKeyspace, Committer store, Reservations reservations) {
    this.reads = reads;
    this.defaultKeyspace = defaultKeyspace;
    this.store = store;
    this.reservations = reservations;
  }

  public Transaction begin() {
    return new DbTransaction(
        reads, defaultKeyspace, new TransactionState(reads, store, conflicts), true);
  }

  public <T extends @Nullable Object> T run(Function<Transaction, T> function) {
    try (Reservations.Reservation reservation = reservations.new Reservation()) {
      for (int attempt = 1; ; attempt++) {
        TransactionState state = new TransactionState(reads, store, conflicts);
        try (Transaction transaction = new DbTransaction(reads, defaultKeyspace, state, false)) {
          int ownWritesBefore = reservation.ownWrites();
          T result = function.apply(transaction);
          boolean hasReservedAll = attempt > ATTEMPTS_BEFORE_RESERVING_ALL;
          boolean wroteWhatItRead = !hasReservedAll && reservation.ownWrites() > ownWritesBefore;
          try {
            // With the whole store reserved, the transaction commits as of its start, so that keys
            // which keep expiring cannot starve it either.
            state.commit(hasReservedAll);
            return result;
          } catch (ConflictException e) {
            if (wroteWhatItRead) {
              throw new IllegalStateException(
                  "%s, because the function of transact writes it outside the transaction; it has run %s times"
                      .formatted(e.getMessage(), attempt),
                  e);
            } else if (reservation.isHopeless()) {
              throw e;
            }
          }
        }
        reservation.afterConflict(
            attempt >= ATTEMPTS_BEFORE_RESERVING_ALL
                ? batch -> true
                : state.readSet()::isAffectedBy);
      }
    }
  }

  /** How many commits have met a conflict. */
  public long conflicts() {
    return conflicts.sum();
  }
}
