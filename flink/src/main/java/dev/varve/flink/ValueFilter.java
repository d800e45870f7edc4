package dev.varve.flink;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.ListSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.ListDelimitedSerializer;
import org.apache.flink.runtime.state.StateSnapshotTransformer;
import org.apache.flink.runtime.state.StateSnapshotTransformer.StateSnapshotTransformFactory;
import org.jspecify.annotations.Nullable;

/** Takes what has expired out of a stored value. For one thread at a time. */
interface ValueFilter {
  /** Returns the same array if nothing changes, and null if nothing is left. */
  byte @Nullable [] apply(byte[] stored) throws IOException;

  /**
   * Applies one of Flink's transformers, which knows single values, to each value, list element or
   * map value of a state.
   */
  @SuppressWarnings("unchecked") // The transformer is made for this serializer's elements.
  static <T> ValueFilter of(
      StateDescriptor.Type type,
      TypeSerializer<?> serializer,
      StateSnapshotTransformFactory<T> transformers) {
    Optional<ValueFilter> filter =
        switch (type) {
          case LIST ->
              transformers
                  .createForDeserializedState()
                  .map(
                      each ->
                          forList(
                              each,
                              ((ListSerializer<T>) serializer).getElementSerializer().duplicate()));
          case MAP -> transformers.createForSerializedState().map(ValueFilter::forMap);
          default -> transformers.createForSerializedState().map(each -> each::filterOrTransform);
        };
    return filter.orElse(stored -> stored);
  }

  private static <T> ValueFilter forList(
      StateSnapshotTransformer<T> each, TypeSerializer<T> elements) {
    DataInputDeserializer in = new DataInputDeserializer();
    DataOutputSerializer out = new DataOutputSerializer(128);
    return stored -> {
      in.setBuffer(stored);
      out.clear();
      boolean changed = false;
      while (in.available() > 0) {
        T element = ListDelimitedSerializer.deserializeNextElement(in, elements);
        T kept = each.filterOrTransform(element);
        changed |= kept != element;
        if (kept != null) {
          elements.serialize(kept, out);
          out.write(StoredState.COMMA);
        }
      }
      return !changed ? stored : out.length() == 0 ? null : out.getCopyOfBuffer();
    };
  }

  private static ValueFilter forMap(StateSnapshotTransformer<byte[]> each) {
    return stored -> {
      boolean isNull = stored[0] != 0;
      byte[] value = Arrays.copyOfRange(stored, 1, stored.length);
      byte[] kept = isNull ? value : each.filterOrTransform(value);
      if (kept == null) {
        return null;
      }
      return kept == value
          ? stored
          : ByteBuffer.allocate(1 + kept.length).put((byte) 0).put(kept).array();
    };
  }
}
