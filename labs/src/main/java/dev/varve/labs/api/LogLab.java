package dev.varve.labs.api;

import java.io.IOException;
import java.util.List;

/** A write-ahead log, and its recovery after a crash. */
public interface LogLab {
  /** The log's file, on a disk whose power can fail during any call. */
  interface LogFile {
    byte[] readAll();

    /** Adds bytes at the end. A crash may lose them until the next sync has returned. */
    void append(byte[] bytes);

    void sync();

    /** Cuts the file to this length. Once it has returned, no crash undoes it. */
    void truncate(int length);
  }

  /** A record that was acknowledged can no longer be read. */
  final class DamagedLogException extends Exception {
    private static final long serialVersionUID = 1;

    public DamagedLogException(String message) {
      super(message);
    }
  }

  /** Adds a record. To return is to acknowledge it: from then on, no crash may lose it. */
  void append(LogFile file, byte[] record) throws IOException;

  /** Returns the records in order, and leaves the file ready for the next append. */
  List<byte[]> recover(LogFile file) throws DamagedLogException, IOException;
}
