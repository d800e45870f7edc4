package dev.varve.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle.HandleAndLocalPath;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.PlaceholderStreamStateHandle;
import org.apache.flink.runtime.state.SharedStateRegistry;
import org.apache.flink.runtime.state.SharedStateRegistryImpl;
import org.apache.flink.runtime.state.SharedStateRegistryKey;
import org.apache.flink.runtime.state.SnapshotResult;
import org.apache.flink.runtime.state.StreamStateHandle;
import org.apache.flink.runtime.state.memory.ByteStreamStateHandle;
import org.apache.flink.util.concurrent.FutureUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.Mockito;

class CheckpointsTest {
  private static final int KEYS = 2000;

  private final ValueStateDescriptor<byte[]> values =
      new ValueStateDescriptor<>("values", byte[].class);
  private Subtask.TaskManager host;

  @BeforeEach
  void start(@TempDir Path temp) throws IOException {
    host = new Subtask.TaskManager(temp);
  }

  @AfterEach
  void stop() throws IOException {
    host.close();
  }

  /** Key 0 has a value that goes into a blob file. */
  private static byte[] value(int key, int round) {
    byte[] value = new byte[key == 0 ? 100_000 : 100];
    new Random(31L * key + round).nextBytes(value);
    return value;
  }

  private Subtask filled() throws Exception {
    Subtask task = new Subtask(host);
    for (int key = 0; key < KEYS; key++) {
      task.state(key, values).update(value(key, 0));
    }
    return task;
  }

  private void assertHolds(KeyedStateHandle checkpoint, int roundOfKey1) throws Exception {
    try (Subtask restored = new Subtask(host, checkpoint)) {
      for (int key = 0; key < KEYS; key++) {
        assertThat(restored.state(key, values).value())
            .isEqualTo(value(key, key == 1 ? roundOfKey1 : 0));
      }
    }
  }

  private static List<Path> files(Path directory) throws IOException {
    try (Stream<Path> all = Files.walk(directory)) {
      return all.filter(Files::isRegularFile).sorted().toList();
    }
  }

  @Test
  void itHasTheStateAtItsBarrierAndUploadsOnlyWhatIsNewEvenAfterARestore() throws Exception {
    SharedStateRegistry registry = new SharedStateRegistryImpl();
    IncrementalRemoteKeyedStateHandle first;
    try (Subtask task = filled()) {
      var upload = task.begin(1, host.storage());
      task.state(1, values).update(value(1, 1));
      task.backend.store().db().compact();
      first =
          (IncrementalRemoteKeyedStateHandle)
              FutureUtils.runIfNotDoneAndGet(upload).getJobManagerOwnedSnapshot();
      first.registerSharedStates(registry, 1);
    }
    assertHolds(first, 0);
    try (Subtask task = new Subtask(host, first)) {
      for (int id = 2; id <= 3; id++) {
        task.state(1, values).update(value(1, id));
        IncrementalRemoteKeyedStateHandle next = task.checkpoint(id, host.storage());
        assertThat(next.getCheckpointedSize()).isLessThan(next.getStateSize() / 50);
        next.registerSharedStates(registry, id);
        registry.unregisterUnusedState(id);
        task.backend.notifyCheckpointComplete(id);
        assertHolds(next, id);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFailureOrAnAbortAtAnyUploadLeavesNothing(boolean aborts) throws Exception {
    try (Subtask task = filled()) {
      task.backend.store().db().flush();
      List<Path> store = files(host.local);
      int struck = 0;
      for (; ; struck++) {
        AtomicInteger uploadsLeft = new AtomicInteger(struck);
        AtomicReference<RunnableFuture<SnapshotResult<KeyedStateHandle>>> upload =
            new AtomicReference<>();
        CheckpointStreamFactory storage = Mockito.spy(host.storage());
        Mockito.doAnswer(
                call -> {
                  if (uploadsLeft.getAndDecrement() == 0
                      && !(aborts && upload.get().cancel(true))) {
                    throw new IOException("the storage is down");
                  }
                  return call.callRealMethod();
                })
            .when(storage)
            .createCheckpointStateOutputStream(Mockito.any());
        upload.set(task.begin(struck, storage));
        upload.get().run();
        Thread.interrupted();
        assertThat(files(host.local)).isEqualTo(store);
        if (uploadsLeft.get() >= 0) {
          assertHolds(upload.get().get().getJobManagerOwnedSnapshot(), 0);
          break;
        }
        assertThatThrownBy(upload.get()::get)
            .isInstanceOfAny(ExecutionException.class, CancellationException.class);
        assertThat(files(host.remote)).isEmpty();
      }
      assertThat(struck)
          .as("the list of states, a table, a blob file and the manifest")
          .isGreaterThanOrEqualTo(4);
    }
  }

  @Test
  void oneThatIsAbortedAfterItsUploadDeletesOnlyItsOwnFiles() throws Exception {
    try (Subtask task = filled()) {
      IncrementalRemoteKeyedStateHandle first = task.checkpoint(1, host.storage());
      task.backend.notifyCheckpointComplete(1);
      List<Path> kept = files(host.remote);
      task.state(1, values).update(value(1, 1));
      task.checkpoint(2, host.storage()).discardState();
      task.backend.notifyCheckpointAborted(2);
      task.begin(3, host.storage()).cancel(true);
      assertThat(files(host.remote)).isEqualTo(kept);
      assertHolds(first, 0);
    }
  }

  @Test
  void aMissingOrDamagedFileFailsTheRestoreByName() throws Exception {
    KeyedStateHandle checkpoint;
    try (Subtask task = filled()) {
      checkpoint = task.checkpoint(1, host.storage());
    }
    assertThat(files(host.remote)).hasSizeGreaterThanOrEqualTo(4);
    for (Path file : files(host.remote)) {
      byte[] whole = Files.readAllBytes(file);
      byte[] flipped = whole.clone();
      flipped[whole.length / 2] ^= 1;
      for (byte[] wrong :
          Arrays.asList(flipped, Arrays.copyOf(whole, whole.length - 1), new byte[0], null)) {
        Files.delete(file);
        if (wrong != null) {
          Files.write(file, wrong);
        }
        assertThatThrownBy(() -> new Subtask(host, checkpoint))
            .hasMessageContaining(file.toString())
            .hasMessageFindingMatch(
                "checkpoint's (\\d+\\.sst|\\d+\\.blob|MANIFEST|list of states)");
      }
      Files.write(file, whole);
    }
    assertHolds(checkpoint, 0);
  }

  /** Flink's registry refuses a reference to a file that it has deleted. */
  @Test
  void noOrderOfCheckpointsAndNewsRefersToADeletedFile() throws Exception {
    int reuses = 0;
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      UploadedFiles uploaded = new UploadedFiles(List.of());
      SharedStateRegistry registry = new SharedStateRegistryImpl();
      NavigableMap<Long, Map<String, HandleAndLocalPath>> begun = new TreeMap<>();
      List<Long> news = new ArrayList<>();
      for (long step = 1; step < 60; step++) {
        int choice = random.nextInt(4);
        if (choice == 0) {
          boolean mayReuse = random.nextInt(5) > 0;
          begun.put(step, uploaded.begin(step, file -> mayReuse));
        } else if (choice == 1 && !news.isEmpty()) {
          uploaded.complete(news.remove(random.nextInt(news.size())));
        } else if (choice == 2 && !begun.isEmpty()) {
          long id = begun.firstKey();
          HandleAndLocalPath reused = begun.remove(id).get("1.sst");
          HandleAndLocalPath file =
              reused != null
                  ? reused
                  : HandleAndLocalPath.of(
                      new ByteStreamStateHandle("upload " + id, new byte[1]), "1.sst@00000000");
          uploaded.uploaded(id, List.of(file));
          if (random.nextInt(5) == 0) {
            uploaded.abort(id);
            continue;
          }
          StreamStateHandle handle = file.getHandle();
          registry.registerReference(
              SharedStateRegistryKey.forStreamStateHandle(handle),
              reused != null
                  ? new PlaceholderStreamStateHandle(handle.getStreamStateHandleID(), 1, false)
                  : handle,
              id);
          registry.unregisterUnusedState(id);
          news.add(id);
          reuses += reused != null ? 1 : 0;
        }
      }
    }
    assertThat(reuses).isGreaterThan(300);
  }
}
