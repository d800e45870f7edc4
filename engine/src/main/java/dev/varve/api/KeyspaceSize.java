package dev.varve.api;

/**
 * What one keyspace takes on the disk, old versions and tombstones included. Writes that have not
 * been flushed are in {@link Stats#logBytes} instead.
 *
 * @param name empty for the store's own keys
 * @param tableBytes its share of the tables, with their filters and indexes
 * @param blobBytes the size of the large values that those refer to
 */
public record KeyspaceSize(String name, long tableBytes, long blobBytes) {
  /** Its tables and large values together. */
  public long bytes() {
    return tableBytes + blobBytes;
  }
}
