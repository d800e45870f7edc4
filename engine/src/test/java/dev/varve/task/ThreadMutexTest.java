package dev.varve.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ThreadMutexTest {
  private final Mutex mutex = new ThreadMutex(false);

  @Test
  void nobodyElseGetsItWhileItIsHeldAndNorDoesItsHolder() throws InterruptedException {
    Thread holder = new Thread(mutex::lock);
    holder.start();
    holder.join();
    assertThat(mutex.tryLock(Duration.ofMillis(50))).isFalse();

    Mutex own = new ThreadMutex(false);
    assertThat(own.tryLock(Duration.ZERO)).isTrue();
    assertThat(own.tryLock()).isFalse();
    assertThatThrownBy(own::lock).isInstanceOf(IllegalStateException.class);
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
    waiter.join(200);
    assertThat(interrupted).isNotDone();

    mutex.unlock();
    assertThat(interrupted.join()).isTrue();
  }
}
