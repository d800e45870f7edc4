package dev.varve.cli.io;

import java.io.IOException;
import org.jline.terminal.spi.SystemStream;
import org.jline.terminal.spi.TerminalProvider;

/**
 * Tells whether one standard stream is a terminal. The JDK only tests input and output together.
 */
public final class Terminals {
  private Terminals() {}

  @SuppressWarnings("SystemConsoleNull") // Where it is never null, the guess errs on the safe side.
  public static boolean isTerminal(SystemStream stream) {
    try {
      return TerminalProvider.load("jni").isSystemStream(stream);
    } catch (IOException | LinkageError e) {
      return System.console() != null; // JLine has no native library for this platform.
    }
  }
}
