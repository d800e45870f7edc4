package dev.varve.task;

import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Daemon threads that start when they are first needed, and run tasks in the order in which they
 * are due.
 *
 * <p>The JDK's executors allocate while they wait. When the application fills the heap for a
 * moment, their threads can die and leave queued tasks that never run. These wait on a monitor,
 * which takes no heap.
 */
final class ThreadPool {
  private record Task(long dueNanos, long order, Runnable work) {}

  private final int maxThreads;
  private final Queue<Task> queue =
      new PriorityQueue<>(
          (a, b) ->
              a.dueNanos != b.dueNanos
                  ? Long.signum(a.dueNanos - b.dueNanos)
                  : Long.compare(a.order, b.order));
  private final List<Thread> threads;
  private long submitted;
  private int idleThreads;
  private boolean shutDown;

  ThreadPool(int maxThreads) {
    this.maxThreads = maxThreads;
    this.threads = new ArrayList<>(maxThreads);
  }

  int maxThreads() {
    return maxThreads;
  }

  synchronized void execute(long delayNanos, Runnable work) {
    if (shutDown) {
      return;
    }
    if (queue.size() >= idleThreads && threads.size() < maxThreads) {
      Thread thread = new Thread(this::runTasks, "varve-background");
      thread.setDaemon(true);
      thread.start();
      threads.add(thread);
    }
    queue.add(new Task(System.nanoTime() + delayNanos, submitted++, work));
    notifyAll();
  }

  private void runTasks() {
    while (runNextTask()) {
      // A call of its own, so that an idle thread holds no reference to its last task.
    }
  }

  private boolean runNextTask() {
    try {
      Runnable work = take();
      if (work == null) {
        return false;
      }
      work.run();
    } catch (InterruptedException | RuntimeException | Error e) {
      // Tasks report their own failures, and the thread must live on for the next.
    }
    return true;
  }

  /** Null once the pool is shut down and no task is due. */
  private synchronized @Nullable Runnable take() throws InterruptedException {
    while (true) {
      Task first = queue.peek();
      long waitNanos = first == null ? Long.MAX_VALUE : first.dueNanos - System.nanoTime();
      if (waitNanos <= 0) {
        return queue.remove().work;
      } else if (shutDown) {
        return null;
      }
      idleThreads++;
      try {
        wait(first == null ? 0 : waitNanos / 1_000_000 + 1);
      } finally {
        idleThreads--;
      }
    }
  }

  /** Lets the threads end once they have run what is due, and returns them. */
  synchronized List<Thread> shutDown() {
    shutDown = true;
    notifyAll();
    return threads;
  }
}
