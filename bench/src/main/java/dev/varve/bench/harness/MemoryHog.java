package dev.varve.bench.harness;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Another process, which takes all of the machine's available memory but a given amount. */
public final class MemoryHog implements AutoCloseable {
  private static final int PIECE_BYTES = 64 << 20;

  private final Process process;

  /** Returns once the memory has been taken. */
  public MemoryHog(long freeBytes) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    process =
        new ProcessBuilder(
                java,
                "-Xmx32m",
                "-XX:MaxDirectMemorySize=4096g",
                "-cp",
                System.getProperty("java.class.path"),
                MemoryHog.class.getName(),
                Long.toString(freeBytes))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    if (process.getInputStream().read() < 0) {
      throw new IOException("the process that was to take the memory has ended");
    }
  }

  /** Holds the memory until its input ends, as it does when the parent dies. */
  public static void main(String[] args) throws IOException {
    List<ByteBuffer> held = new ArrayList<>();
    while (Kernel.availableBytes() - PIECE_BYTES > Long.parseLong(args[0])) {
      held.add(ByteBuffer.allocateDirect(PIECE_BYTES)); // It is filled with zeros, so it is real.
    }
    System.out.println(held.size());
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } finally {
      Reference.reachabilityFence(held);
    }
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
