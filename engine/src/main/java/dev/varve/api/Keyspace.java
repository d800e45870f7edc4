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
}
