package dev.varve.flink;

import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.runtime.state.AbstractStateBackend;
import org.apache.flink.runtime.state.BackendBuildingException;
import org.apache.flink.runtime.state.ConfigurableStateBackend;
import org.apache.flink.runtime.state.DefaultOperatorStateBackendBuilder;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.apache.flink.runtime.state.StateBackend.KeyedStateBackendParameters;
import org.apache.flink.runtime.state.metrics.LatencyTrackingStateConfig;
import org.apache.flink.runtime.state.metrics.SizeTrackingStateConfig;

/** Keeps keyed state and timers in Varve, and operator state on the heap, as every backend does. */
public final class VarveStateBackend extends AbstractStateBackend
    implements ConfigurableStateBackend {
  private static final long serialVersionUID = 1;

  private final Configuration settings = new Configuration();

  /** A backend with the default settings. */
  public VarveStateBackend() {}

  /** A copy that takes from {@code config} the settings that this one has not been given. */
  @Override
  public VarveStateBackend configure(ReadableConfig config, ClassLoader classLoader) {
    VarveStateBackend copy = new VarveStateBackend();
    copy.take(VarveOptions.MEMORY, config);
    copy.take(VarveOptions.THREADS, config);
    copy.take(VarveOptions.LOCAL_DIRECTORY, config);
    copy.take(CheckpointingOptions.INCREMENTAL_CHECKPOINTS, config);
    copy.settings.addAll(settings);
    copy.latencyTrackingConfigBuilder.configure(config);
    copy.sizeTrackingConfigBuilder.configure(config);
    return copy;
  }

  private <T> void take(ConfigOption<T> option, ReadableConfig config) {
    config.getOptional(option).ifPresent(value -> settings.set(option, value));
  }

  @Override
  public boolean supportsNoClaimRestoreMode() {
    return true;
  }

  @Override
  public boolean supportsSavepointFormat(SavepointFormatType format) {
    return true;
  }

  @Override
  public <K> AbstractKeyedStateBackend<K> createKeyedStateBackend(
      KeyedStateBackendParameters<K> parameters) throws IOException {
    // These come first, so that their failure leaves nothing to clean up.
    LatencyTrackingStateConfig latencies =
        latencyTrackingConfigBuilder.setMetricGroup(parameters.getMetricGroup()).build();
    SizeTrackingStateConfig sizes =
        sizeTrackingConfigBuilder.setMetricGroup(parameters.getMetricGroup()).build();
    StateStore store = new StateStore(parameters, settings);
    try {
      Restore<K> restore = new Restore<>(parameters, store);
      UploadedFiles uploaded = restore.run();
      store.publishMetrics(parameters.getMetricGroup());
      TypeSerializer<K> keys = restore.keySerializer();
      return new VarveKeyedStateBackend<>(
          parameters,
          keys,
          latencies,
          sizes,
          store,
          new Checkpoints(
              store, keys, uploaded, settings.get(CheckpointingOptions.INCREMENTAL_CHECKPOINTS)));
    } catch (Exception e) {
      store.close();
      throw new BackendBuildingException(
          "cannot restore " + parameters.getOperatorIdentifier() + ": " + e.getMessage(), e);
    } catch (Error e) {
      store.close();
      throw e;
    }
  }

  @Override
  public OperatorStateBackend createOperatorStateBackend(OperatorStateBackendParameters parameters)
      throws Exception {
    return new DefaultOperatorStateBackendBuilder(
            parameters.getEnv().getUserCodeClassLoader().asClassLoader(),
            parameters.getEnv().getExecutionConfig(),
            /* asynchronousSnapshots= */ true,
            parameters.getStateHandles(),
            parameters.getCancelStreamRegistry())
        .build();
  }
}
