/** The write-ahead log. Not public API. */
@SuppressWarnings("module") // The engine is compiled after this module.
module dev.varve.wal {
  requires transitive dev.varve.base;

  exports dev.varve.wal to
      dev.varve.engine,
      dev.varve.cli;
}
