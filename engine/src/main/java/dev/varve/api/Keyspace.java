package dev.varve.api;

/**
 * A named set of keys of its own within a store. All keyspaces share the store's log, memtable and
 * tables, so one costs almost nothing. Once it is dropped, its methods throw {@link
 * IllegalStateException}.
 */
public interface Keyspace extends StoreAccess {
  /** Its name. */
  String name();

  /** Its number, as {@link TableInfo} shows it. A store never gives one number to two keyspaces. */
  int id();

  /** The same keyspace with codecs for its keys and values. */
  default <K, V> TypedKeyspace<K, V> typed(Codec<K> keys, Codec<V> values) {
    return new TypedKeyspace<>(this, this, keys, values);
  }

  /**
   * Flushes, then takes the range down to the last level and rewrites it there, and waits for that.
   * What is deleted or overwritten in it is then gone from the disk, unless a snapshot or a scan
   * still sees it. If the store has large values, only {@link dev.varve.Varve#compact()} makes sure
   * of that for every blob file.
   */
  void compact(KeyRange range);
}
