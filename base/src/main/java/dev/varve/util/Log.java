package dev.varve.util;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The library's one logger. */
public final class Log {
  public static final String NAME = "dev.varve";

  private static final System.Logger LOGGER = System.getLogger(NAME);

  private Log() {}

  public static void debug(Supplier<String> message) {
    if (LOGGER.isLoggable(System.Logger.Level.DEBUG)) {
      log(System.Logger.Level.DEBUG, message.get(), null);
    }
  }

  public static void warning(String message, @Nullable Throwable cause) {
    log(System.Logger.Level.WARNING, message, cause);
  }

  public static void error(String message, Throwable cause) {
    log(System.Logger.Level.ERROR, message, cause);
  }

  /** Logging is never worth failing for: a handler may throw, and the heap may be full. */
  private static void log(System.Logger.Level level, String message, @Nullable Throwable cause) {
    try {
      LOGGER.log(level, message, cause);
    } catch (RuntimeException | Error e) {
      // There is nowhere left to report it.
    }
  }
}
