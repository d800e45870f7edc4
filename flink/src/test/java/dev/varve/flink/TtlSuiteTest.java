package dev.varve.flink;

import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.memory.MemCheckpointStreamFactory;
import org.apache.flink.runtime.state.ttl.StateBackendTestContext;
import org.apache.flink.runtime.state.ttl.TtlStateTestBase;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;

/** Flink's own tests of state with a TTL. Their snapshots are canonical savepoints here. */
public class TtlSuiteTest extends TtlStateTestBase {
  @Override
  protected StateBackendTestContext createStateBackendTestContext(TtlTimeProvider clock) {
    return new StateBackendTestContext(clock) {
      @Override
      protected StateBackend createStateBackend() {
        return Backends.varve(false);
      }

      @Override
      public KeyedStateHandle takeSnapshot() throws Exception {
        return Backends.savepoint(
            getKeyedStateBackend(), new MemCheckpointStreamFactory(Integer.MAX_VALUE));
      }
    };
  }
}
