package dev.varve.api;

/**
 * The store as it was at one moment. While it is open, compaction keeps the versions that it sees.
 * It does not outlive the store's closing.
 */
public interface Snapshot extends StoreReader, AutoCloseable {
  /** A keyspace as it was at the same moment, even if it has been dropped since. */
  StoreReader keyspace(Keyspace keyspace);

  /** Lets those versions go. Scans that are already open carry on. A second call does nothing. */
  @Override
  void close();
}
