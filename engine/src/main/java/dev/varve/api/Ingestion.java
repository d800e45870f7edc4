package dev.varve.api;

/**
 * A bulk load: any amount of data, in any order, that appears all at once or not at all. It is
 * sorted into tables without the log, in the memory of one memtable. Of two puts of a key, the
 * later wins. Its own puts go to the store's own keys. For one thread at a time.
 *
 * <p>Input in order of key is written once. Other input is written at least twice, and needs room
 * on the disk for both copies until the commit. A value may have 250 MiB. A key or value that is
 * refused leaves the ingestion as it was; any other failure ends it.
 */
public interface Ingestion extends KeyspaceLoader, AutoCloseable {
  /** Another keyspace, within this ingestion. */
  KeyspaceLoader keyspace(Keyspace keyspace);

  /** The same by name. If there is no such keyspace, the commit creates it. */
  KeyspaceLoader keyspace(String name);

  /**
   * Makes everything visible, as one write that is newer than any before it, and ends the
   * ingestion. It and all earlier writes then survive a loss of power, whatever the durability
   * mode. Other writers wait only for its last step, which flushes the memtable.
   *
   * @return the number of distinct keys
   */
  long commit();

  /** Ends the ingestion. If it has not committed, its files are deleted. */
  @Override
  void close();
}
