package dev.varve.task;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ThreadMutexTest {
  private final Mutex mutex = new ThreadMutex(false);

  @Test
  void aHolderThatHasLeftWithoutUnlockingDoesNotKeepIt() throws InterruptedException {
    Thread forgetful = new Thread(mutex::lock);
    forgetful.start();
    forgetful.join();
    assertThat(mutex.tryLock()).isFalse();

    mutex.lock();
    mutex.unlock();
    assertThat(mutex.tryLock()).isTrue();
  }

  @Test
  void aSlowHolderKeepsItAndAWaitersInterruptIsKept() throws InterruptedException {
    mutex.lock();
    CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
    Thread waiter =
        new Thread(
            () -> {
              mutex.lock();
              interrupted.complete(Thread.interrupted());
            });
    waiter.start();
    waiter.interrupt();
    waiter.join(1500);
    assertThat(interrupted).isNotDone();

    mutex.unlock();
    assertThat(interrupted.join()).isTrue();
  }
}
