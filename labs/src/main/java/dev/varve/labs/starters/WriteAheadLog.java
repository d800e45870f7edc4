package dev.varve.labs.starters;

import dev.varve.labs.api.LogLab;
import java.io.IOException;
import java.util.List;

/** A write-ahead log and its recovery. README.md has the steps. */
public class WriteAheadLog implements LogLab {
  /** Adds a record. Once this has returned, no crash may lose it. */
  @Override
  public void append(LogFile file, byte[] record) throws IOException {
    throw new UnsupportedOperationException("append");
  }

  /** Returns the records in order, and leaves the file ready for the next append. */
  @Override
  public List<byte[]> recover(LogFile file) throws DamagedLogException, IOException {
    throw new UnsupportedOperationException("recover");
  }
}
