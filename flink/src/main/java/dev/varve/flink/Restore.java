package dev.varve.flink;

import static java.util.Objects.requireNonNull;

import dev.varve.Varve;
import dev.varve.api.Ingestion;
import dev.varve.api.KeyRange;
import dev.varve.api.KeyspaceLoader;
import dev.varve.api.Scan;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle.HandleAndLocalPath;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupsSavepointStateHandle;
import org.apache.flink.runtime.state.KeyGroupsStateHandle;
import org.apache.flink.runtime.state.KeyedBackendSerializationProxy;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.RegisteredKeyValueStateBackendMetaInfo;
import org.apache.flink.runtime.state.StateBackend.KeyedStateBackendParameters;
import org.apache.flink.runtime.state.StateSerializerProvider;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;
import org.apache.flink.runtime.state.restore.FullSnapshotRestoreOperation;
import org.apache.flink.runtime.state.restore.KeyGroup;
import org.apache.flink.runtime.state.restore.KeyGroupEntry;
import org.apache.flink.runtime.state.restore.SavepointRestoreResult;
import org.apache.flink.runtime.state.restore.ThrowingIterator;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.StateMigrationException;

/**
 * Opens a subtask's store with the state that Flink hands it: none, the parts of a canonical
 * savepoint, or the checkpoints of the subtasks that had its key groups before.
 */
final class Restore<K> {
  private final KeyedStateBackendParameters<K> parameters;
  private final StateStore store;
  private final KeyGroupRange range;
  private final ClassLoader userClasses;
  private final CheckpointFiles files;
  private final Closeable onCancel;
  private final StateSerializerProvider<K> keySerializer;

  Restore(KeyedStateBackendParameters<K> parameters, StateStore store) {
    this.parameters = parameters;
    this.store = store;
    this.onCancel = () -> store.db().close();
    this.range = store.keyGroups.range();
    this.userClasses = parameters.getEnv().getUserCodeClassLoader().asClassLoader();
    this.files = new CheckpointFiles(parameters.getCancelStreamRegistry());
    this.keySerializer =
        StateSerializerProvider.fromNewRegisteredSerializer(parameters.getKeySerializer());
  }

  /** Returns the files that the next checkpoint need not upload again. */
  UploadedFiles run() throws IOException, StateMigrationException {
    try {
      return restore();
    } finally {
      parameters.getCancelStreamRegistry().unregisterCloseable(onCancel);
    }
  }

  private UploadedFiles restore() throws IOException, StateMigrationException {
    List<KeyedStateHandle> handles =
        parameters.getStateHandles().stream().filter(Objects::nonNull).toList();
    if (handles.stream().allMatch(KeyGroupsSavepointStateHandle.class::isInstance)) {
      open(store.newPath());
      loadSavepoint(handles);
      return new UploadedFiles(List.of());
    }
    List<IncrementalRemoteKeyedStateHandle> checkpoints = new ArrayList<>();
    for (KeyedStateHandle handle : handles) {
      if (!(handle instanceof IncrementalRemoteKeyedStateHandle checkpoint)
          || !filesOf(checkpoint).stream().allMatch(CheckpointFiles::isOurs)) {
        throw new IOException(
            "this checkpoint or native savepoint is in the format of another state backend;"
                + " to move a job, take a savepoint in the canonical format");
      }
      checkpoints.add(checkpoint);
    }
    // The one with most of our key groups becomes the store, and the others are copied into it.
    checkpoints.sort(
        Comparator.comparingInt(
            checkpoint ->
                -range.getIntersection(checkpoint.getKeyGroupRange()).getNumberOfKeyGroups()));
    IncrementalRemoteKeyedStateHandle base = checkpoints.get(0);
    openAndClip(base);
    for (IncrementalRemoteKeyedStateHandle other : checkpoints.subList(1, checkpoints.size())) {
      ingest(other);
    }
    // After a rescaling, several subtasks may start from one checkpoint, and each needs its own
    // files.
    return new UploadedFiles(
        base.getKeyGroupRange().equals(range) ? base.getSharedState() : List.of());
  }

  /** After {@link #run}, since a serializer may set itself up by the one that wrote the keys. */
  TypeSerializer<K> keySerializer() {
    return keySerializer.currentSchemaSerializer();
  }

  private void openAndClip(IncrementalRemoteKeyedStateHandle checkpoint)
      throws IOException, StateMigrationException {
    KeyedBackendSerializationProxy<K> metaData =
        files.downloadMetaData(checkpoint.getMetaDataStateHandle(), userClasses);
    if (!SerializerUpgrade.keepsFormat(
        keySerializer.setPreviousSerializerSnapshotForRestoredState(
            metaData.getKeySerializerSnapshot()))) {
      throw new StateMigrationException(
          "The new key serializer must be compatible with the old one: "
              + parameters.getKeySerializer());
    }
    open(download(checkpoint));
    KeyRange ours = store.keyGroups.keys();
    for (StoredState state : register(metaData.getStateMetaInfoSnapshots())) {
      if (checkpoint.getKeyGroupRange().getStartKeyGroup() < range.getStartKeyGroup()) {
        state.keyspace.deleteRange(KeyRange.until(ours.start()));
      }
      if (checkpoint.getKeyGroupRange().getEndKeyGroup() > range.getEndKeyGroup()) {
        state.keyspace.deleteRange(KeyRange.from(requireNonNull(ours.end())));
      }
    }
  }

  private void ingest(IncrementalRemoteKeyedStateHandle checkpoint) throws IOException {
    List<StoredState> states =
        register(
            files
                .downloadMetaData(checkpoint.getMetaDataStateHandle(), userClasses)
                .getStateMetaInfoSnapshots());
    // In the order of the keyspaces the entries come sorted, and are written only once.
    states.sort(Comparator.comparingInt(state -> state.keyspace.id()));
    Path directory = download(checkpoint);
    try (Varve source = store.builder().readOnly().open(directory);
        Ingestion ingestion = store.db().ingest()) {
      for (StoredState state : states) {
        KeyspaceLoader loader = ingestion.keyspace(state.keyspace);
        // A cursor would work out each list twice: to see that it is there, and for its value.
        try (Scan entries =
            source.findKeyspace(state.keyspace.name()).orElseThrow().scan(store.keyGroups.keys())) {
          entries.forEach(entry -> loader.put(entry.key(), entry.value()));
        }
      }
      ingestion.commit();
    }
    FileUtils.deleteDirectory(directory.toFile());
  }

  /**
   * A savepoint has all states of one key group before the next group, which is not the store's
   * order. An ingestion would first sort all of it, and plain puts leave that to the background.
   */
  private void loadSavepoint(List<KeyedStateHandle> handles)
      throws IOException, StateMigrationException {
    List<KeyedStateHandle> buffered =
        handles.stream()
            .<KeyedStateHandle>map(part -> new BufferedSavepointHandle((KeyGroupsStateHandle) part))
            .toList();
    try (ThrowingIterator<SavepointRestoreResult> parts =
        new FullSnapshotRestoreOperation<>(range, userClasses, buffered, keySerializer).restore()) {
      while (parts.hasNext()) {
        SavepointRestoreResult part = parts.next();
        try (ThrowingIterator<KeyGroup> groups = part.getRestoredKeyGroups()) {
          List<StoredState> states = register(part.getStateMetaInfoSnapshots());
          while (groups.hasNext()) {
            try (ThrowingIterator<KeyGroupEntry> entries = groups.next().getKeyGroupEntries()) {
              while (entries.hasNext()) {
                KeyGroupEntry entry = entries.next();
                StoredState state = states.get(entry.getKvStateId());
                state.putInPieces(entry.getKey(), state.fromCanonical(entry.getValue()));
              }
            }
          }
        }
      }
    }
  }

  private List<StoredState> register(List<StateMetaInfoSnapshot> states) {
    return states.stream()
        .map(
            state ->
                store.addIfAbsent(
                    RegisteredKeyValueStateBackendMetaInfo.fromMetaInfoSnapshot(state)))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private Path download(IncrementalRemoteKeyedStateHandle checkpoint) throws IOException {
    Path directory = Files.createDirectories(store.newPath());
    CheckpointFiles.transferAll(filesOf(checkpoint), file -> files.download(file, directory));
    return directory;
  }

  private static List<HandleAndLocalPath> filesOf(IncrementalRemoteKeyedStateHandle checkpoint) {
    return Stream.concat(
            checkpoint.getPrivateState().stream(), checkpoint.getSharedState().stream())
        .toList();
  }

  /**
   * Flink cancels a restore by closing what is registered. A closed store ends even a long sort.
   */
  private void open(Path directory) throws IOException {
    store.open(directory);
    parameters.getCancelStreamRegistry().registerCloseable(onCancel);
  }
}
