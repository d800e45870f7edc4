package dev.varve.task;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ThreadSchedulerTest {
  private static final ThreadLocal<String> TENANT = new InheritableThreadLocal<>();

  @ParameterizedTest
  @CsvSource({"FLUSH, false", "COMPACTION, false", "SYNC, true", "LISTENER, true"})
  void onlyThreadsThatRunAUsersCodeInheritTheCallersContext(Scheduler.Lane lane, boolean inherits)
      throws Exception {
    ClassLoader application = new ClassLoader() {};
    CompletableFuture<List<Object>> context = new CompletableFuture<>();
    Runnable report =
        () ->
            context.complete(
                Arrays.asList(Thread.currentThread().getContextClassLoader(), TENANT.get()));
    try (ThreadScheduler scheduler = new ThreadScheduler()) {
      Thread caller =
          new Thread(
              () -> {
                TENANT.set("first job");
                scheduler.execute(lane, report);
              });
      caller.setContextClassLoader(application);
      caller.start();

      assertThat(context.get(60, TimeUnit.SECONDS))
          .containsExactly(
              inherits ? application : Scheduler.class.getClassLoader(),
              inherits ? "first job" : null);
    }
  }
}
