package dev.varve.flink;

import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.runtime.state.StateBackendFactory;

/** The class to name in {@code state.backend.type}. */
public final class VarveStateBackendFactory implements StateBackendFactory<VarveStateBackend> {
  /** For Flink, which creates it by name. */
  public VarveStateBackendFactory() {}

  @Override
  public VarveStateBackend createFromConfig(ReadableConfig config, ClassLoader classLoader) {
    return new VarveStateBackend().configure(config, classLoader);
  }
}
