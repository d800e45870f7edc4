package dev.varve.cli.experiment;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.api.Entry;
import dev.varve.cli.layout.LogTail;
import dev.varve.cli.layout.Section;
import dev.varve.cli.store.Labels;
import dev.varve.cli.store.ScratchStore;
import dev.varve.disk.LocalDisk;
import dev.varve.util.Log;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The result of recovery after a simulated crash: the log records replayed, and the bytes dropped.
 */
public record CrashRecovery(LogTail log, long droppedBytes) {
  /** The write to tear if the user names none. */
  public static Entry defaultTornWrite() {
    return new Entry("half-written".getBytes(UTF_8), "never acknowledged".getBytes(UTF_8));
  }

  public static CrashRecovery afterCrash(ScratchStore scratch, @Nullable Entry torn) {
    Labels labels = scratch.open().labels();
    LogTail log =
        LogTail.of(scratch.crash(torn), file -> new LocalDisk().open(file, false), labels);
    scratch
        .history()
        .replayed(
            log.intact(),
            log.last().stream().filter(Section::damaged).mapToLong(Section::length).sum());
    // Recovery would warn of the torn tail, which the caller asked for and is about to show.
    Logger logger = Logger.getLogger(Log.NAME);
    Level level = logger.getLevel();
    logger.setLevel(Level.SEVERE);
    try {
      return new CrashRecovery(log, scratch.open().db().stats().droppedLogBytes());
    } finally {
      logger.setLevel(level);
    }
  }

  public long replayed() {
    return log.intact();
  }
}
