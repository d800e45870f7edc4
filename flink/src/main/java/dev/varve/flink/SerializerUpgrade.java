package dev.varve.flink;

import dev.varve.api.Entry;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import java.io.IOException;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.base.ListSerializer;
import org.apache.flink.api.common.typeutils.base.MapSerializer;
import org.apache.flink.api.common.typeutils.base.MapSerializerSnapshot;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.RegisteredKeyValueStateBackendMetaInfo;
import org.apache.flink.runtime.state.RegisteredPriorityQueueStateBackendMetaInfo;
import org.apache.flink.runtime.state.ttl.TtlAwareSerializer;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.apache.flink.util.StateMigrationException;

/**
 * Hands a restored state over to the serializers that the job has now. If they have another format,
 * every entry is written again. A failure half-way fails the task, which restores the checkpoint
 * anew.
 */
final class SerializerUpgrade {
  /** Reads one value in the old format, and writes it in the new. */
  private interface Conversion {
    void convert(DataInputDeserializer in, DataOutputSerializer out) throws IOException;
  }

  private SerializerUpgrade() {}

  @SuppressWarnings(
      "unchecked") // The serializers' own check of compatibility stands for the types.
  static <N, V> RegisteredKeyValueStateBackendMetaInfo<N, V> ofState(
      StoredState state,
      TypeSerializer<N> namespaces,
      StateDescriptor<?, V> descriptor,
      TtlTimeProvider clock)
      throws StateMigrationException, IOException {
    String name = descriptor.getName();
    check(state.type != null, name, "is a queue of timers");
    var info = (RegisteredKeyValueStateBackendMetaInfo<N, V>) state.metaInfo;
    info.checkStateMetaInfo(descriptor);
    check(
        keepsFormat(info.updateNamespaceSerializer(namespaces)),
        name,
        "has a new namespace serializer that must be compatible with the old one");
    TypeSerializerSchemaCompatibility<V> values =
        info.updateStateSerializer(descriptor.getSerializer());
    check(
        !values.isIncompatible(),
        name,
        "has a new serializer that must not be incompatible with the old one: "
            + descriptor.getSerializer());
    if (values.isCompatibleAfterMigration()) {
      TypeSerializer<V> from = info.getPreviousStateSerializer();
      TypeSerializer<V> to = info.getStateSerializer();
      rewriteValues(
          state,
          switch (descriptor.getType()) {
            case LIST -> ofList((ListSerializer<?>) from, (ListSerializer<?>) to, clock);
            case MAP -> {
              var before =
                  (MapSerializerSnapshot<Object, ?>) info.getPreviousStateSerializerSnapshot();
              var keys = ((MapSerializer<Object, ?>) to).getKeySerializer().snapshotConfiguration();
              check(
                  keys.resolveSchemaCompatibility(before.getKeySerializerSnapshot())
                      .isCompatibleAsIs(),
                  name,
                  "has map keys in a new format, and only a map's values can be migrated");
              yield ofMap((MapSerializer<?, ?>) from, (MapSerializer<?, ?>) to, clock);
            }
            default -> ofValue(from, to, clock);
          });
    }
    return info;
  }

  @SuppressWarnings("unchecked") // As above.
  static <T> RegisteredPriorityQueueStateBackendMetaInfo<T> ofQueue(
      StoredState state, TypeSerializer<T> serializer, int prefixBytes)
      throws StateMigrationException, IOException {
    String name = state.metaInfo.getName();
    check(state.type == null, name, "is no queue of timers");
    // A queue may be created more than once, and a meta info takes only one new serializer.
    var info =
        ((RegisteredPriorityQueueStateBackendMetaInfo<T>) state.metaInfo)
            .withSerializerUpgradesAllowed();
    TypeSerializerSchemaCompatibility<T> compatibility = info.updateElementSerializer(serializer);
    check(
        !compatibility.isIncompatible(),
        name,
        "has a new serializer that must not be incompatible with the old one: " + serializer);
    if (compatibility.isCompatibleAfterMigration()) {
      TypeSerializer<T> from = info.getPreviousElementSerializer();
      DataOutputSerializer out = new DataOutputSerializer(128);
      // A timer is all key. The scan shows the keyspace as it was before the deletion.
      try (Scan timers = state.keyspace.scan(KeyRange.all())) {
        state.keyspace.deleteRange(KeyRange.all());
        for (Entry timer : timers) {
          byte[] key = timer.key();
          out.clear();
          out.write(key, 0, prefixBytes);
          info.getElementSerializer()
              .serialize(
                  from.deserialize(
                      new DataInputDeserializer(key, prefixBytes, key.length - prefixBytes)),
                  out);
          state.keyspace.put(out.getCopyOfBuffer(), timer.value());
        }
      }
    }
    return info;
  }

  static boolean keepsFormat(TypeSerializerSchemaCompatibility<?> compatibility) {
    return !compatibility.isIncompatible() && !compatibility.isCompatibleAfterMigration();
  }

  private static void rewriteValues(StoredState state, Conversion conversion) throws IOException {
    DataInputDeserializer in = new DataInputDeserializer();
    DataOutputSerializer out = new DataOutputSerializer(128);
    try (Scan entries = state.keyspace.scan(KeyRange.all())) {
      for (Entry entry : entries) {
        in.setBuffer(entry.value());
        out.clear();
        conversion.convert(in, out);
        state.putInPieces(entry.key(), out.getCopyOfBuffer());
      }
    }
  }

  /**
   * Flink's wrapper adds or removes the time of the last access if a TTL was switched on or off.
   */
  @SuppressWarnings("unchecked") // With a TTL on one side only, the two have different types.
  private static Conversion ofValue(
      TypeSerializer<?> from, TypeSerializer<?> to, TtlTimeProvider clock) {
    var reader = (TtlAwareSerializer<Object, ?>) TtlAwareSerializer.wrapTtlAwareSerializer(from);
    var writer = (TtlAwareSerializer<Object, ?>) TtlAwareSerializer.wrapTtlAwareSerializer(to);
    return (in, out) ->
        writer.migrateValueFromPriorSerializer(reader, () -> reader.deserialize(in), out, clock);
  }

  private static Conversion ofList(
      ListSerializer<?> from, ListSerializer<?> to, TtlTimeProvider clock) {
    Conversion element = ofValue(from.getElementSerializer(), to.getElementSerializer(), clock);
    return (in, out) -> {
      while (in.available() > 0) {
        element.convert(in, out);
        out.write(in.readByte());
      }
    };
  }

  private static Conversion ofMap(
      MapSerializer<?, ?> from, MapSerializer<?, ?> to, TtlTimeProvider clock) {
    Conversion value = ofValue(from.getValueSerializer(), to.getValueSerializer(), clock);
    return (in, out) -> {
      boolean isNull = in.readBoolean();
      out.writeBoolean(isNull);
      if (!isNull) {
        value.convert(in, out);
      }
    };
  }

  private static void check(boolean compatible, String state, String problem)
      throws StateMigrationException {
    if (!compatible) {
      throw new StateMigrationException("The state '" + state + "' " + problem + ".");
    }
  }
}
