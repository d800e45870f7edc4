package dev.varve.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.cli.io.Program;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** {@code varve explore} on a thread of its own, until it is closed. */
final class RunningExplorer implements AutoCloseable {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  private final Thread thread;

  RunningExplorer(Object... args) {
    String[] words = Result.words(Stream.concat(Stream.of("explore"), Stream.of(args)).toArray());
    thread =
        new Thread(
            () -> Program.run(Main.commands(), new PrintWriter(out), new PrintWriter(err), words));
    thread.start();
    while (!out.toString().endsWith("\n")) {
      assertThat(thread.isAlive()).as("%s", err).isTrue();
      LockSupport.parkNanos(10_000_000);
    }
  }

  URI address() {
    return URI.create(out.toString().strip());
  }

  @Override
  public void close() {
    thread.interrupt();
    while (thread.isAlive()) {
      LockSupport.parkNanos(10_000_000);
    }
    assertThat(err.toString()).doesNotContain("\tat ");
  }
}
