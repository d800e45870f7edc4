package org.apache.kafka.streams.state.internals;

import dev.varve.kafka.KafkaSuite;
import dev.varve.kafka.VarveStores;
import java.time.Duration;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(KafkaSuite.class)
class VarveWindowSuiteTest extends AbstractWindowBytesStoreTest {
  /** Some cases build a second store while the first is open, so each gets a name of its own. */
  private int built;

  @Override
  <K, V> WindowStore<K, V> buildWindowStore(
      long retention, long size, boolean duplicates, Serde<K> keys, Serde<V> values) {
    return Stores.windowStoreBuilder(
            VarveStores.windowStore(
                "windows" + built++,
                Duration.ofMillis(retention),
                Duration.ofMillis(size),
                duplicates),
            keys,
            values)
        .build();
  }
}
