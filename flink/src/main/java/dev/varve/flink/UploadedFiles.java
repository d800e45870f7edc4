package dev.varve.flink;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle.HandleAndLocalPath;
import org.apache.flink.runtime.state.StreamStateHandle;

/**
 * Which of a store's files a checkpoint may refer to, in place of uploading them again.
 *
 * <p>Flink deletes a shared file once the newest complete checkpoints no longer refer to it. So a
 * file is safe to reuse only if a complete checkpoint has it, and every checkpoint that was begun
 * since refers to that same upload: any of those may be complete already, with the news on its way.
 *
 * <p>A file's name stands for its contents, since a store never uses a name twice, and this knows
 * only the files of one store since its restore. Thread-safe.
 */
final class UploadedFiles {
  private static final class Pending {
    Map<String, HandleAndLocalPath> reused = Map.of();
    Map<String, HandleAndLocalPath> all = Map.of();
  }

  private final NavigableMap<Long, Pending> pending = new TreeMap<>();
  private Map<String, HandleAndLocalPath> reusable;

  /** Starts with the shared files of the checkpoint that the store was restored from. */
  UploadedFiles(List<HandleAndLocalPath> restored) {
    reusable = byName(restored);
  }

  /** Returns the files that this checkpoint must reuse if the store still has them, by name. */
  synchronized Map<String, HandleAndLocalPath> begin(
      long checkpoint, Predicate<StreamStateHandle> mayReuse) {
    reusable =
        byName(reusable.values().stream().filter(file -> mayReuse.test(file.getHandle())).toList());
    Pending begun = new Pending();
    begun.reused = reusable;
    pending.put(checkpoint, begun);
    return reusable;
  }

  synchronized void uploaded(long checkpoint, List<HandleAndLocalPath> files) {
    Pending begun = pending.get(checkpoint);
    if (begun != null) {
      begun.all = byName(files);
    }
  }

  /** Flink also reports savepoints and late checkpoints here, which are not pending. */
  synchronized void complete(long checkpoint) {
    Pending completed = pending.get(checkpoint);
    if (completed != null) {
      pending.headMap(checkpoint, true).clear();
      Map<String, HandleAndLocalPath> files = new HashMap<>(completed.all);
      pending.values().forEach(later -> files.entrySet().retainAll(later.reused.entrySet()));
      reusable = files;
    }
  }

  synchronized void abort(long checkpoint) {
    pending.remove(checkpoint);
  }

  private static Map<String, HandleAndLocalPath> byName(List<HandleAndLocalPath> files) {
    return files.stream().collect(Collectors.toMap(CheckpointFiles::nameOf, file -> file));
  }
}
