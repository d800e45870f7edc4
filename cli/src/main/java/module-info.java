/**
 * The {@code varve} command. It runs from one jar on the class path. This descriptor is here so
 * that the compiler holds it to the public API, the storage formats and {@link
 * dev.varve.Inspector}.
 */
module dev.varve.cli {
  requires com.fasterxml.jackson.databind;
  requires dev.varve.engine;
  requires dev.varve.filter;
  requires dev.varve.labs;
  requires dev.varve.sstable;
  requires dev.varve.wal;
  requires info.picocli;
  requires java.logging;
  requires jdk.httpserver;
  requires org.apache.commons.csv;
  requires org.commonmark;
  requires org.commonmark.ext.gfm.tables;
  requires org.jline.reader;
  requires org.jline.terminal;
}
