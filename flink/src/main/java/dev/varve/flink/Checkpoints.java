package dev.varve.flink;

import dev.varve.api.PendingCheckpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.checkpoint.SnapshotType.SharingFilesStrategy;
import org.apache.flink.runtime.checkpoint.filemerging.FileMergingSnapshotManager;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.CheckpointedStateScope;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle.HandleAndLocalPath;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyedBackendSerializationProxy;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.PlaceholderStreamStateHandle;
import org.apache.flink.runtime.state.SnapshotResources;
import org.apache.flink.runtime.state.SnapshotResult;
import org.apache.flink.runtime.state.SnapshotStrategy;
import org.apache.flink.runtime.state.StateUtil;
import org.apache.flink.runtime.state.StreamStateHandle;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * Takes checkpoints and native savepoints, which are the store's own files. The task's thread only
 * marks the moment. Another waits for its flush and uploads the files, while the job goes on.
 */
final class Checkpoints implements SnapshotStrategy<KeyedStateHandle, Checkpoints.Local> {
  /** The store as it was at the barrier. */
  record Local(PendingCheckpoint moment, Path directory, List<StateMetaInfoSnapshot> states)
      implements SnapshotResources {
    @Override
    public void release() {
      moment.close();
      FileUtils.deleteDirectoryQuietly(directory.toFile());
    }
  }

  final UploadedFiles uploaded;

  private final StateStore store;
  private final TypeSerializer<?> keySerializer;
  private final boolean incremental;
  private final UUID backendId = UUID.randomUUID();

  Checkpoints(
      StateStore store,
      TypeSerializer<?> keySerializer,
      UploadedFiles uploaded,
      boolean incremental) {
    this.store = store;
    this.keySerializer = keySerializer;
    this.uploaded = uploaded;
    this.incremental = incremental;
  }

  @Override
  public Local syncPrepareResources(long checkpointId) {
    List<StateMetaInfoSnapshot> states =
        store.states().stream().map(state -> state.metaInfo.snapshot()).toList();
    return new Local(store.db().beginCheckpoint(), store.newPath(), states);
  }

  /**
   * This too runs on the task's thread, so checkpoints begin in their order. What it returns does
   * not.
   */
  @Override
  public SnapshotResultSupplier<KeyedStateHandle> asyncSnapshot(
      Local local,
      long checkpointId,
      long timestamp,
      CheckpointStreamFactory streams,
      CheckpointOptions options) {
    SharingFilesStrategy sharing =
        incremental
            ? options.getCheckpointType().getSharingFilesStrategy()
            : SharingFilesStrategy.NO_SHARING;
    if (local.states.isEmpty()) {
      return cancellation -> SnapshotResult.empty();
    }
    // FORWARD follows a restore from files that the job does not own: it may share only new ones.
    Map<String, HandleAndLocalPath> reusable =
        sharing == SharingFilesStrategy.NO_SHARING
            ? null
            : uploaded.begin(
                checkpointId,
                file ->
                    sharing == SharingFilesStrategy.FORWARD_BACKWARD
                        && streams.couldReuseStateHandle(file));
    KeyedBackendSerializationProxy<?> metaData =
        new KeyedBackendSerializationProxy<>(keySerializer, local.states, false);
    return cancellation ->
        SnapshotResult.of(upload(checkpointId, local, metaData, reusable, streams, cancellation));
  }

  /** With no {@code reusable}, the checkpoint shares nothing, with earlier ones or with later. */
  private KeyedStateHandle upload(
      long checkpointId,
      Local local,
      KeyedBackendSerializationProxy<?> metaData,
      @Nullable Map<String, HandleAndLocalPath> reusable,
      CheckpointStreamFactory streams,
      CloseableRegistry cancellation)
      throws IOException {
    CheckpointFiles files = new CheckpointFiles(cancellation);
    Queue<StreamStateHandle> written = new ConcurrentLinkedQueue<>();
    try {
      local.moment.writeTo(local.directory);
      StreamStateHandle meta = files.uploadMetaData(metaData, streams);
      written.add(meta);
      List<HandleAndLocalPath> reused = new ArrayList<>();
      List<Path> missing = new ArrayList<>();
      for (Path path : FileUtils.listDirectory(local.directory)) {
        HandleAndLocalPath earlier =
            reusable == null ? null : reusable.get(path.getFileName().toString());
        if (earlier != null) {
          reused.add(earlier);
        } else if (Files.size(path) > 0) { // The lock file is empty, and is made again.
          missing.add(path);
        }
      }
      Queue<HandleAndLocalPath> own = new ConcurrentLinkedQueue<>();
      Queue<HandleAndLocalPath> fresh = new ConcurrentLinkedQueue<>();
      CheckpointFiles.transferAll(
          missing,
          path -> {
            boolean shared = reusable != null && neverChanges(path.getFileName().toString());
            HandleAndLocalPath file =
                files.upload(
                    path,
                    streams,
                    shared ? CheckpointedStateScope.SHARED : CheckpointedStateScope.EXCLUSIVE);
            written.add(file.getHandle());
            (shared ? fresh : own).add(file);
          });
      if (cancellation.isClosed()) {
        throw new IOException("the checkpoint was aborted");
      }
      streams.reusePreviousStateHandle(reused.stream().map(HandleAndLocalPath::getHandle).toList());
      uploaded.uploaded(checkpointId, Stream.concat(reused.stream(), fresh.stream()).toList());
      List<HandleAndLocalPath> shared = new ArrayList<>(fresh);
      reused.forEach(file -> shared.add(placeholderFor(file)));
      return new IncrementalRemoteKeyedStateHandle(
          backendId,
          store.keyGroups.range(),
          checkpointId,
          shared,
          new ArrayList<>(own),
          meta,
          written.stream().mapToLong(StreamStateHandle::getStateSize).sum());
    } catch (IOException | RuntimeException | Error e) {
      uploaded.abort(checkpointId);
      // An abort interrupts this thread, and a remote file system would then refuse to delete.
      boolean interrupted = Thread.interrupted();
      written.forEach(StateUtil::discardStateObjectQuietly);
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
      throw e;
    }
  }

  /** Tables and blob files. The manifest has one name for ever new contents. */
  private static boolean neverChanges(String name) {
    return name.endsWith(".sst") || name.endsWith(".blob");
  }

  /** If the checkpoint is aborted, Flink deletes its files, but not those behind a placeholder. */
  private static HandleAndLocalPath placeholderFor(HandleAndLocalPath file) {
    StreamStateHandle handle = file.getHandle();
    return HandleAndLocalPath.of(
        new PlaceholderStreamStateHandle(
            handle.getStreamStateHandleID(),
            handle.getStateSize(),
            FileMergingSnapshotManager.isFileMergingHandle(handle)),
        file.getLocalPath());
  }
}
