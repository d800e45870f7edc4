package dev.varve.flink;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.CheckpointStateOutputStream;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.CheckpointedStateScope;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle.HandleAndLocalPath;
import org.apache.flink.runtime.state.KeyedBackendSerializationProxy;
import org.apache.flink.runtime.state.StreamStateHandle;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Copies a checkpoint's files to Flink's storage and back, and checks each on its return.
 *
 * <p>Flink names the uploads, and keeps a local path beside each. Here that is the file's name and
 * its checksum, as in {@code 000012.sst@0a1b2c3d}. The states' serializers are one more upload,
 * which ends in its checksum.
 */
final class CheckpointFiles {
  private static final Pattern LOCAL_PATH = Pattern.compile("([\\w-][\\w.-]*)@(\\p{XDigit}{8})");
  private static final int BUFFER_BYTES = 256 << 10;

  /** A remote file system is slow for each file, but serves many at once. */
  private static final int TRANSFER_THREADS = 4;

  private final CloseableRegistry cancellation;

  /** Closing {@code cancellation} ends a copy, even one that waits for a remote file system. */
  CheckpointFiles(CloseableRegistry cancellation) {
    this.cancellation = cancellation;
  }

  /** False for the checkpoint of another backend that uses the same kind of handle. */
  static boolean isOurs(HandleAndLocalPath file) {
    return LOCAL_PATH.matcher(file.getLocalPath()).matches();
  }

  static String nameOf(HandleAndLocalPath file) {
    return file.getLocalPath().substring(0, file.getLocalPath().indexOf('@'));
  }

  private static String localPath(String name, CRC32C checksum) {
    return name + "@" + HexFormat.of().toHexDigits((int) checksum.getValue());
  }

  /**
   * Runs {@code transfer} for several files at once. After a failure it starts no more. It returns
   * or throws only when all have ended, so the caller can then delete what they wrote.
   */
  static <T> void transferAll(List<T> files, ThrowingConsumer<T, IOException> transfer)
      throws IOException {
    AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    Consumer<T> unlessFailed =
        file -> {
          try {
            if (failure.get() == null) {
              transfer.accept(file);
            }
          } catch (IOException | RuntimeException | Error e) {
            failure.compareAndSet(null, e);
          }
        };
    ExecutorService threads =
        Executors.newFixedThreadPool(TRANSFER_THREADS, new ExecutorThreadFactory("varve-transfer"));
    List<CompletableFuture<Void>> started = new ArrayList<>();
    try {
      for (T file : files) {
        started.add(CompletableFuture.runAsync(() -> unlessFailed.accept(file), threads));
      }
    } finally {
      threads.shutdown();
      started.forEach(CompletableFuture::join);
    }
    if (failure.get() != null) {
      ExceptionUtils.rethrowIOException(failure.get());
    }
  }

  HandleAndLocalPath upload(
      Path file, CheckpointStreamFactory streams, CheckpointedStateScope scope) throws IOException {
    CRC32C checksum = new CRC32C();
    try (InputStream in = new CheckedInputStream(Files.newInputStream(file), checksum)) {
      StreamStateHandle handle = upload(in, streams, scope);
      return HandleAndLocalPath.of(handle, localPath(file.getFileName().toString(), checksum));
    }
  }

  StreamStateHandle uploadMetaData(
      KeyedBackendSerializationProxy<?> metaData, CheckpointStreamFactory streams)
      throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(1024);
    metaData.write(out);
    out.writeInt(checksumOf(out.getSharedBuffer(), out.length()));
    return upload(
        new ByteArrayInputStream(out.getCopyOfBuffer()), streams, CheckpointedStateScope.EXCLUSIVE);
  }

  /** A stream that is closed before it has given its handle deletes what it wrote. */
  private StreamStateHandle upload(
      InputStream in, CheckpointStreamFactory streams, CheckpointedStateScope scope)
      throws IOException {
    CheckpointStateOutputStream out = streams.createCheckpointStateOutputStream(scope);
    cancellation.registerCloseable(out);
    try {
      IOUtils.copyBytes(in, out, BUFFER_BYTES, false);
      return requireNonNull(out.closeAndGetHandle());
    } catch (IOException | RuntimeException | Error e) {
      IOUtils.closeQuietly(out);
      throw e;
    } finally {
      cancellation.unregisterCloseable(out);
    }
  }

  void download(HandleAndLocalPath file, Path directory) throws IOException {
    String name = nameOf(file);
    CRC32C checksum = new CRC32C();
    try (OutputStream out =
        new CheckedOutputStream(Files.newOutputStream(directory.resolve(name)), checksum)) {
      download(name, file.getHandle(), out);
    }
    if (!localPath(name, checksum).equals(file.getLocalPath())) {
      throw damaged(name, file.getHandle());
    }
  }

  <K> KeyedBackendSerializationProxy<K> downloadMetaData(
      StreamStateHandle handle, ClassLoader userClasses) throws IOException {
    String name = "list of states";
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    download(name, handle, out);
    byte[] bytes = out.toByteArray();
    int length = bytes.length - Integer.BYTES;
    if (length < 0 || ByteBuffer.wrap(bytes).getInt(length) != checksumOf(bytes, length)) {
      throw damaged(name, handle);
    }
    KeyedBackendSerializationProxy<K> metaData = new KeyedBackendSerializationProxy<>(userClasses);
    metaData.read(new DataInputDeserializer(bytes, 0, length));
    return metaData;
  }

  private void download(String name, StreamStateHandle handle, OutputStream out)
      throws IOException {
    try (InputStream in = handle.openInputStream()) {
      cancellation.registerCloseable(in);
      try {
        IOUtils.copyBytes(in, out, BUFFER_BYTES, false);
      } finally {
        cancellation.unregisterCloseable(in);
      }
    } catch (IOException e) {
      throw new IOException(
          "cannot download the checkpoint's "
              + name
              + " from "
              + placeOf(handle)
              + ": "
              + e.getMessage(),
          e);
    }
  }

  private static IOException damaged(String name, StreamStateHandle handle) {
    return new IOException(
        "the checkpoint's " + name + " is damaged: " + placeOf(handle) + " has the wrong checksum");
  }

  private static String placeOf(StreamStateHandle handle) {
    return handle.getStreamStateHandleID().getKeyString();
  }

  private static int checksumOf(byte[] bytes, int length) {
    CRC32C checksum = new CRC32C();
    checksum.update(bytes, 0, length);
    return (int) checksum.getValue();
  }
}
