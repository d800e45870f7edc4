package dev.varve.db;

import dev.varve.api.Transaction;
import dev.varve.error.ConflictException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs a function in a transaction until it commits.
 *
 * <p>Retrying alone would let a long transaction lose to short ones for ever. So one that keeps
 * losing takes a {@link Reservations reservation}: first of the keys that it read the last time,
 * and if that is not enough, of the whole store.
 */
final class TransactionRetry {
  private static final int ATTEMPTS_BEFORE_RESERVING_READS = 3;
  private static final int ATTEMPTS_BEFORE_RESERVING_ALL = 6;

  /**
   * Writers that were under way before a reservation cost a few attempts. Only a function that
   * causes its own conflict through another thread gets this far.
   */
  private static final int MAX_ATTEMPTS = 1000;

  private final KeyspaceHandle defaultKeyspace;
  private final CommitQueue commits;
  private final Reservations reservations;

  TransactionRetry(KeyspaceHandle defaultKeyspace, CommitQueue commits, Reservations reservations) {
    this.defaultKeyspace = defaultKeyspace;
    this.commits = commits;
    this.reservations = reservations;
  }

  <T extends @Nullable Object> T run(Function<Transaction, T> function) {
    OpenReads reads = defaultKeyspace.reads;
    try (Reservations.Reservation reservation = reservations.new Reservation()) {
      for (int attempt = 1; ; attempt++) {
        TransactionState state = new TransactionState(reads, commits);
        try (Transaction transaction =
            new DbTransaction(reads, defaultKeyspace.keyspace, state, false)) {
          int ownWritesBefore = reservation.ownWrites();
          T result = function.apply(transaction);
          boolean wroteWhatItRead =
              attempt <= ATTEMPTS_BEFORE_RESERVING_ALL && reservation.ownWrites() > ownWritesBefore;
          try {
            // Committing as of its start means that keys which keep expiring cannot starve it
            // either.
            state.commit(attempt > ATTEMPTS_BEFORE_RESERVING_ALL);
            return result;
          } catch (ConflictException e) {
            if (wroteWhatItRead) {
              throw new IllegalStateException(
                  "%s, because the function of transact writes it outside the transaction; it has run %s times"
                      .formatted(e.getMessage(), attempt),
                  e);
            } else if (attempt == MAX_ATTEMPTS || reservation.keepsLapsing()) {
              throw e;
            }
          }
        }
        if (attempt >= ATTEMPTS_BEFORE_RESERVING_ALL) {
          reservation.renew(batch -> true);
        } else if (attempt >= ATTEMPTS_BEFORE_RESERVING_READS) {
          reservation.renew(state.readSet()::isAffectedBy);
        } else {
          reservation.noteAttempt();
        }
      }
    }
  }
}
