package dev.varve.kafka;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.StreamsMetrics;
import org.apache.kafka.streams.processor.BatchingStateRestoreCallback;
import org.apache.kafka.streams.processor.CommitCallback;
import org.apache.kafka.streams.processor.StateRestoreCallback;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.api.RecordMetadata;

/** What Kafka Streams gives a store, for tests that drive one by hand. */
final class Task implements StateStoreContext {
  final Map<String, Object> config = new HashMap<>();
  final Path directory;
  Input input;
  BatchingStateRestoreCallback restorer;

  record Input(String topic, int partition, long offset) implements RecordMetadata {}

  Task(Path directory, String guarantee) {
    this.directory = directory;
    config.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, guarantee);
  }

  /** The task as a kill would leave it now. No flush may be running. */
  Task afterKill(Path copy, String guarantee) throws IOException {
    copy(directory, copy);
    return new Task(copy, guarantee);
  }

  /** A kill leaves the files of one moment, so this starts again if background work changed any. */
  static void copy(Path from, Path to) throws IOException {
    for (boolean whole = false; !whole; ) {
      List<Path> copied = new ArrayList<>();
      try {
        Map<Path, Long> before = sizesIn(from);
        for (Path file : before.keySet()) {
          copied.add(0, Files.copy(file, to.resolve(from.relativize(file))));
        }
        whole = before.equals(sizesIn(from));
      } catch (NoSuchFileException | UncheckedIOException e) {
        if (!Files.isDirectory(from) || !Files.isDirectory(to.getParent())) {
          throw e;
        }
      }
      for (Path file : whole ? List.<Path>of() : copied) {
        Files.delete(file);
      }
    }
  }

  /** Leaves out the lock files, since closing one would release its lock. */
  private static Map<Path, Long> sizesIn(Path directory) throws IOException {
    Map<Path, Long> sizes = new LinkedHashMap<>();
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file :
          files.filter(path -> !path.endsWith("LOCK") && !path.endsWith(".lock")).toList()) {
        sizes.put(file, Files.size(file));
      }
    }
    return sizes;
  }

  @Override
  public String applicationId() {
    return "test";
  }

  @Override
  public TaskId taskId() {
    return new TaskId(0, 2);
  }

  @Override
  public Optional<RecordMetadata> recordMetadata() {
    return Optional.ofNullable(input);
  }

  @Override
  public Serde<?> keySerde() {
    return Serdes.Bytes();
  }

  @Override
  public Serde<?> valueSerde() {
    return Serdes.ByteArray();
  }

  @Override
  public File stateDir() {
    return directory.toFile();
  }

  @Override
  public StreamsMetrics metrics() {
    return null;
  }

  @Override
  public void register(StateStore store, StateRestoreCallback callback) {
    restorer = (BatchingStateRestoreCallback) callback;
  }

  @Override
  public void register(StateStore store, StateRestoreCallback callback, CommitCallback onCommit) {
    register(store, callback);
  }

  @Override
  public Map<String, Object> appConfigs() {
    return config;
  }

  @Override
  public Map<String, Object> appConfigsWithPrefix(String prefix) {
    return Map.of();
  }
}
