package dev.varve.cli.io;

import java.io.PrintWriter;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jline.terminal.spi.SystemStream;

/** A bar on standard error, if that is a terminal and the work takes long enough to need one. */
public final class Progress {
  private static final int WIDTH = 30;
  private static final long FIRST_MILLIS = 500;
  private static final long EVERY_MILLIS = 200;

  private final PrintWriter err;
  private final String label;
  private final LongSupplier done;
  private final long total;
  private final long startNanos = System.nanoTime();
  private boolean ended;
  private int drawn;

  private Progress(PrintWriter err, String label, LongSupplier done, long total) {
    this.err = err;
    this.label = label;
    this.done = done;
    this.total = total;
  }

  /** Runs the work while another thread polls {@code done}. A total of 0 means unknown. */
  public static <T> T during(
      Screen screen, String label, LongSupplier done, long total, Supplier<T> work) {
    Progress bar = new Progress(screen.err(), label, done, total);
    ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    Future<?> drawing =
        timer.scheduleWithFixedDelay(bar::draw, FIRST_MILLIS, EVERY_MILLIS, TimeUnit.MILLISECONDS);
    try {
      return work.get();
    } finally {
      drawing.cancel(false);
      timer.shutdown();
      bar.end();
    }
  }

  public static void run(
      Screen screen, String label, LongSupplier done, long total, Runnable work) {
    during(
        screen,
        label,
        done,
        total,
        () -> {
          work.run();
          return true;
        });
  }

  private synchronized void draw() {
    ended |= drawn == 0 && !Terminals.isTerminal(SystemStream.Error);
    if (!ended) {
      String line =
          line(label, done.getAsLong(), total, (System.nanoTime() - startNanos) / 1_000_000_000);
      drawn = Math.max(drawn, line.length());
      // The cursor goes back to the start, so that a message writes over the bar.
      err.print(line + "\r");
      err.flush();
    }
  }

  private static String line(String label, long done, long total, long seconds) {
    if (total <= 0) {
      return Screen.format("%s %,d, %d s", label, done, seconds);
    }
    double share = Math.max(0, Math.min(1, (double) done / total));
    int filled = (int) (share * WIDTH);
    return Screen.format(
        "%s [%s%s] %3.0f%%, %d s",
        label, "#".repeat(filled), ".".repeat(WIDTH - filled), 100 * share, seconds);
  }

  private synchronized void end() {
    ended = true;
    if (drawn > 0) {
      err.print(" ".repeat(drawn) + "\r");
      err.flush();
    }
  }
}
