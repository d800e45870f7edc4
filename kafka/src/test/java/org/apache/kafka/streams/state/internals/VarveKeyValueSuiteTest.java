package org.apache.kafka.streams.state.internals;

import dev.varve.kafka.KafkaSuite;
import dev.varve.kafka.VarveStores;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(KafkaSuite.class)
class VarveKeyValueSuiteTest extends AbstractKeyValueStoreTest {
  @Override
  @SuppressWarnings("unchecked") // The suite's context has the serdes of its types.
  protected <K, V> KeyValueStore<K, V> createKeyValueStore(StateStoreContext context) {
    KeyValueStore<K, V> made =
        Stores.keyValueStoreBuilder(
                VarveStores.keyValueStore("my-store"),
                (Serde<K>) context.keySerde(),
                (Serde<V>) context.valueSerde())
            .build();
    made.init(context, made);
    return made;
  }
}
