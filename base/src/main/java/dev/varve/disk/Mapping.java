package dev.varve.disk;

import dev.varve.error.VarveException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/**
 * A mapping that can be undone at once, so that a deleted table frees its space without waiting for
 * the garbage collector. Java 22 has {@code Arena} for this and earlier versions have {@code
 * Unsafe.invokeCleaner}; both are reached by reflection, since this compiles for Java 17.
 */
final class Mapping {
  private static final boolean HAS_ARENA = Runtime.version().feature() >= 22;

  private static byte[][][] provocation = new byte[1][0][0];

  private final MappedByteBuffer buffer;
  private final AutoCloseable unmapper;

  private Mapping(ByteBuffer buffer, AutoCloseable unmapper) {
    this.buffer = (MappedByteBuffer) buffer.order(ByteOrder.LITTLE_ENDIAN);
    this.unmapper = unmapper;
  }

  /** False on a trimmed runtime that can map but not unmap. */
  static boolean isSupported() {
    return HAS_ARENA || ModuleLayer.boot().findModule("jdk.unsupported").isPresent();
  }

  /**
   * Maps a part of a file. The mapping holds no descriptor.
   *
   * <p>If a thread is interrupted in {@link FileChannel#map}, the JDK throws after it has made the
   * mapping. Nothing can undo that mapping, and it keeps the file's space after its deletion. So
   * the call is made on a thread of its own, which nobody interrupts.
   */
  static Mapping of(Path path, boolean writable, long offset, long size) throws IOException {
    FutureTask<Mapping> task = new FutureTask<>(() -> map(path, writable, offset, size));
    Thread mapper = new Thread(task, "varve-map");
    try {
      mapper.start();
    } catch (OutOfMemoryError e) {
      throw new IOException("the process can start no thread", e);
    }
    boolean interrupted = false;
    try {
      while (true) {
        try {
          mapper.join();
          return task.get();
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private static Mapping map(Path path, boolean writable, long offset, long size)
      throws IOException {
    Set<StandardOpenOption> options =
        writable
            ? Set.of(StandardOpenOption.READ, StandardOpenOption.WRITE)
            : Set.of(StandardOpenOption.READ);
    FileChannel.MapMode mode =
        writable ? FileChannel.MapMode.READ_WRITE : FileChannel.MapMode.READ_ONLY;
    try (FileChannel channel = Descriptors.open(() -> FileChannel.open(path, options))) {
      return HAS_ARENA
          ? inArena(channel, mode, offset, size)
          : withCleaner(channel, mode, offset, size);
    } catch (ReflectiveOperationException e) {
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
    }
  }

  private static Mapping inArena(
      FileChannel channel, FileChannel.MapMode mode, long offset, long size)
      throws ReflectiveOperationException {
    Class<?> arenaType = Class.forName("java.lang.foreign.Arena");
    var arena = (AutoCloseable) arenaType.getMethod("ofShared").invoke(null);
    Object segment =
        FileChannel.class
            .getMethod("map", FileChannel.MapMode.class, long.class, long.class, arenaType)
            .invoke(channel, mode, offset, size, arena);
    Class<?> segmentType = Class.forName("java.lang.foreign.MemorySegment");
    return new Mapping((ByteBuffer) segmentType.getMethod("asByteBuffer").invoke(segment), arena);
  }

  private static Mapping withCleaner(
      FileChannel channel, FileChannel.MapMode mode, long offset, long size)
      throws ReflectiveOperationException, IOException {
    Class<?> unsafeType = Class.forName("sun.misc.Unsafe");
    var instance = unsafeType.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    var invokeCleaner = unsafeType.getMethod("invokeCleaner", ByteBuffer.class);
    ByteBuffer buffer = channel.map(mode, offset, size);
    return new Mapping(buffer, () -> invokeCleaner.invoke(instance.get(null), buffer));
  }

  MappedByteBuffer buffer() {
    return buffer;
  }

  /**
   * On JDK 17 a fault in a mapping is thrown late, at the next call into the JVM. Allocating an
   * array of several dimensions forces such a call, so the {@link InternalError} surfaces here.
   */
  static void raiseLateFault() {
    provocation = new byte[provocation.length][0][0];
  }

  void unmap() {
    try {
      unmapper.close();
    } catch (Exception e) {
      throw new VarveException("cannot unmap a file: " + e, e);
    }
  }
}
