package org.apache.kafka.streams.state.internals;

import dev.varve.kafka.KafkaSuite;
import dev.varve.kafka.VarveStores;
import java.time.Duration;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(KafkaSuite.class)
class VarveSessionSuiteTest extends AbstractSessionBytesStoreTest {
  /** Some cases build a second store while the first is open, so each gets a name of its own. */
  private int built;

  /**
   * The suite asks this to know what to expect. Like that store, Varve's can find sessions by time
   * alone.
   */
  @Override
  StoreType storeType() {
    return StoreType.RocksDBTimeOrderedSessionStoreWithoutIndex;
  }

  @Override
  <K, V> SessionStore<K, V> buildSessionStore(long retention, Serde<K> keys, Serde<V> values) {
    return Stores.sessionStoreBuilder(
            VarveStores.sessionStore("sessions" + built++, Duration.ofMillis(retention)),
            keys,
            values)
        .build();
  }
}
