package dev.varve;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

final class Threads {
  private Threads() {}

  /** Runs the work on that many threads, numbered from 0, and throws if any of them did. */
  static void run(int count, IntConsumer work) {
    List<CompletableFuture<Void>> running =
        IntStream.range(0, count).mapToObj(i -> start(() -> work.accept(i))).toList();
    running.forEach(CompletableFuture::join);
  }

  static CompletableFuture<Void> start(Runnable work) {
    return CompletableFuture.runAsync(work, task -> new Thread(task).start());
  }
}
