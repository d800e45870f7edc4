package dev.varve.flink;

import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.MemorySize;

/** The backend's settings in Flink's configuration. */
public final class VarveOptions {
  /** The heap for all stores of a task manager together. The default is a quarter of its heap. */
  public static final ConfigOption<MemorySize> MEMORY =
      ConfigOptions.key("state.backend.varve.memory").memoryType().noDefaultValue();

  /**
   * The threads that flush and compact for all stores of a task manager, from 2 to 256. The default
   * is one for each processor.
   */
  public static final ConfigOption<Integer> THREADS =
      ConfigOptions.key("state.backend.varve.threads").intType().noDefaultValue();

  /** Where the stores lie. The default is in the task manager's working directory. */
  public static final ConfigOption<String> LOCAL_DIRECTORY =
      ConfigOptions.key("state.backend.varve.localdir").stringType().noDefaultValue();

  private VarveOptions() {}
}
