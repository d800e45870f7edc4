package dev.varve.task;

import dev.varve.api.CompactionReason;
import dev.varve.api.Event;
import dev.varve.api.FlushReason;
import dev.varve.api.StallReason;
import java.time.Duration;
import java.util.List;

/** The records behind {@link Event}. They are not public API, so they can gain components. */
public final class Events {
  private Events() {}

  public record Flushed(
      long entries, long bytesWritten, Duration time, List<String> outputs, FlushReason reason)
      implements Event.Flushed {}

  public record Compacted(
      int tables,
      long bytesBefore,
      long bytesWritten,
      Duration time,
      List<String> inputs,
      List<String> outputs,
      int outputLevel,
      CompactionReason reason,
      long expectedGainBytes)
      implements Event.Compacted {}

  public record Stalled(StallReason reason) implements Event.Stalled {}

  public record Resumed(Duration time) implements Event.Resumed {}

  public record Failed(Throwable cause) implements Event.Failed {}

  public record Recovered() implements Event.Recovered {}
}
