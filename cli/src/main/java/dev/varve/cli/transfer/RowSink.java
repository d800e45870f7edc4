package dev.varve.cli.transfer;

/** Takes what a reader finds. It refuses a row with {@link IllegalArgumentException}. */
interface RowSink {
  void row(Row row, long line);

  /** A keyspace that is to exist, even with no rows. */
  void keyspace(String name);

  /** Something that was left out, or taken in a way that the user may not expect. */
  void remark(String text);
}
