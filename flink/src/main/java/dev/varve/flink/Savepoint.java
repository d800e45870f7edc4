package dev.varve.flink;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Cursor;
import dev.varve.api.Snapshot;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.FullSnapshotResources;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyValueStateIterator;
import org.apache.flink.runtime.state.StreamCompressionDecorator;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot of the store, from which Flink writes a canonical savepoint on another thread. Every
 * backend can read that format.
 */
final class Savepoint<K> implements FullSnapshotResources<K> {
  private final KeyGroups groups;
  private final TypeSerializer<K> keySerializer;
  private final StreamCompressionDecorator compression;
  private final List<StoredState> states;
  private final List<StateMetaInfoSnapshot> metaInfos;
  private final List<ValueFilter> filters;
  private final Snapshot snapshot;

  Savepoint(
      StateStore store, TypeSerializer<K> keySerializer, StreamCompressionDecorator compression) {
    this.groups = store.keyGroups;
    this.keySerializer = keySerializer;
    this.compression = compression;
    this.states = store.states();
    this.metaInfos = states.stream().map(state -> state.metaInfo.snapshot()).toList();
    this.filters = states.stream().map(state -> state.savepointFilters.get()).toList();
    this.snapshot = store.db().snapshot();
  }

  @Override
  public List<StateMetaInfoSnapshot> getMetaInfoSnapshots() {
    return metaInfos;
  }

  @Override
  public KeyGroupRange getKeyGroupRange() {
    return groups.range();
  }

  @Override
  public TypeSerializer<K> getKeySerializer() {
    return keySerializer;
  }

  @Override
  public StreamCompressionDecorator getStreamCompressionDecorator() {
    return compression;
  }

  @Override
  public KeyValueStateIterator createKVStateIterator() throws IOException {
    Entries entries = new Entries();
    try {
      entries.next();
      return entries;
    } catch (IOException | RuntimeException e) {
      entries.close();
      throw e;
    }
  }

  @Override
  public void release() {
    snapshot.close();
  }

  /** The entries by key group, and within a group by state. */
  private final class Entries implements KeyValueStateIterator {
    private int group = groups.range().getStartKeyGroup();
    private int state = -1;
    private @Nullable Cursor cursor;
    private byte[] key = {};
    private byte[] value = {};
    private boolean isNewGroup;
    private boolean isNewState;

    @Override
    public void next() throws IOException {
      int groupBefore = group;
      int stateBefore = state;
      while (step()) {
        Cursor at = requireNonNull(cursor);
        byte[] kept = filters.get(state).apply(at.value());
        if (kept != null) {
          key = at.key();
          value = states.get(state).toCanonical(kept);
          isNewGroup = group != groupBefore;
          isNewState = state != stateBefore;
          return;
        }
      }
    }

    /** Goes to the next stored entry, and returns whether there is one. */
    private boolean step() {
      boolean found = cursor != null && cursor.next();
      while (!found) {
        close();
        if (++state == states.size()) {
          state = 0;
          group++;
        }
        if (!isValid()) {
          return false;
        }
        cursor = snapshot.keyspace(states.get(state).keyspace).cursor(groups.keysOf(group));
        found = cursor.seekFirst();
      }
      return true;
    }

    @Override
    public boolean isValid() {
      return !states.isEmpty() && groups.range().contains(group);
    }

    @Override
    public int keyGroup() {
      return group;
    }

    @Override
    public int kvStateId() {
      return state;
    }

    @Override
    public byte[] key() {
      return key;
    }

    @Override
    public byte[] value() {
      return value;
    }

    @Override
    public boolean isNewKeyGroup() {
      return isNewGroup;
    }

    @Override
    public boolean isNewKeyValueState() {
      return isNewState;
    }

    @Override
    public void close() {
      if (cursor != null) {
        cursor.close();
      }
    }
  }
}
