package dev.varve.disk;

import dev.varve.error.VarveException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/**
 * A mapping that can be undone at once, so that a deleted table frees its space without waiting for
 * the garbage collector. Java 22 has {@code Arena} for this and earlier versions have {@code
 * Unsafe.invokeCleaner}; both are reached by reflection, since this compiles for Java 17.
 */
final class Mapping {
  private static final boolean HAS_ARENA = Runtime.version().feature() >= 22;

  private final ByteBuffer buffer;
  private final AutoCloseable unmapper;

  private Mapping(ByteBuffer buffer, AutoCloseable unmapper) {
    this.buffer = buffer;
    this.unmapper = unmapper;
  }

  /** False on a trimmed runtime that can map but not unmap. */
  static boolean isSupported() {
    return HAS_ARENA || ModuleLayer.boot().findModule("jdk.unsupported").isPresent();
  }

  static Mapping of(FileChannel channel, long size) throws IOException {
    try {
      return HAS_ARENA ? inArena(channel, size) : withCleaner(channel, size);
    } catch (ReflectiveOperationException e) {
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
    }
  }

  private static Mapping inArena(FileChannel channel, long size)
      throws ReflectiveOperationException {
    Class<?> arenaType = Class.forName("java.lang.foreign.Arena");
    var arena = (AutoCloseable) arenaType.getMethod("ofShared").invoke(null);
    Object segment =
        FileChannel.class
            .getMethod("map", FileChannel.MapMode.class, long.class, long.class, arenaType)
            .invoke(channel, FileChannel.MapMode.READ_ONLY, 0L, size, arena);
    Class<?> segmentType = Class.forName("java.lang.foreign.MemorySegment");
    return new Mapping((ByteBuffer) segmentType.getMethod("asByteBuffer").invoke(segment), arena);
  }

  private static Mapping withCleaner(FileChannel channel, long size)
      throws ReflectiveOperationException, IOException {
    Class<?> unsafeType = Class.forName("sun.misc.Unsafe");
    var instance = unsafeType.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    var invokeCleaner = unsafeType.getMethod("invokeCleaner", ByteBuffer.class);
    ByteBuffer buffer = channel.map(FileChannel.MapMode.READ_ONLY, 0, size);
    return new Mapping(buffer, () -> invokeCleaner.invoke(instance.get(null), buffer));
  }

  ByteBuffer buffer() {
    return buffer;
  }

  void unmap() {
    try {
      unmapper.close();
    } catch (Exception e) {
      throw new VarveException("cannot unmap a table: " + e, e);
    }
  }
}
