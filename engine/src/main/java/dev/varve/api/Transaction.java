package dev.varve.api;

/**
 * Reads and writes that take effect as if they had all happened at one moment, or not at all. It
 * reads the store as it was at its start, with its own writes on top, and nobody else sees those
 * until it commits. Its time stands still too, so no key expires between two of its reads, but the
 * lifetimes that it sets start at its commit. Its methods act on the store's own keys. For one
 * thread at a time.
 *
 * <p>It may take an eighth of the heap limit, up to 256 MiB. A write counts twice its size, and
 * each separate key or range that it reads about 100 bytes. A call that would take more throws
 * {@link IllegalArgumentException}. Once it has ended, calls throw {@link IllegalStateException},
 * and so do the moves of its scans and cursors. Those must still be closed.
 */
public interface Transaction extends StoreAccess, AutoCloseable {
  /** Another keyspace, within this transaction. */
  StoreAccess keyspace(Keyspace keyspace);

  /**
   * Makes the writes, as durably as any other, and ends the transaction. One that wrote nothing
   * always succeeds.
   *
   * @throws dev.varve.error.ConflictException if a key that it read, or any key in the part of a
   *     range that it walked, has since been written or has expired. Nothing is written then
   */
  void commit();

  /** Ends the transaction. If it has not committed, its writes are dropped. */
  @Override
  void close();
}
