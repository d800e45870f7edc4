package dev.varve.flink;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.JobID;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint;
import org.apache.flink.runtime.taskexecutor.TaskExecutorResourceUtils;
import org.apache.flink.runtime.taskexecutor.TaskManagerRunner;

/** A job manager in this JVM, and task managers in processes of their own, all on loopback. */
final class ProcessCluster implements AutoCloseable {
  private final Configuration config;
  private final Path directory;
  private final StandaloneSessionClusterEntrypoint jobManager;
  private final RestClusterClient<String> client;
  private final List<Process> taskManagers = new ArrayList<>();

  ProcessCluster(Configuration settings, Path directory) throws Exception {
    this.directory = directory;
    try (ServerSocket rpc = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        ServerSocket rest = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      config =
          TaskExecutorResourceUtils.adjustForLocalExecution(new Configuration(settings))
              .set(TaskManagerOptions.NUM_TASK_SLOTS, settings.get(CoreOptions.DEFAULT_PARALLELISM))
              .set(JobManagerOptions.PORT, rpc.getLocalPort())
              .set(RestOptions.PORT, rest.getLocalPort())
              .set(RestOptions.BIND_PORT, String.valueOf(rest.getLocalPort()));
    }
    jobManager = new StandaloneSessionClusterEntrypoint(new Configuration(config));
    jobManager.startCluster();
    client = new RestClusterClient<>(config, "test");
  }

  RestClusterClient<String> client() {
    return client;
  }

  /** Waits for one of the job's files, or throws the job's failure. */
  void await(JobID id, String file) throws Exception {
    RunningJob.await(
        () -> {
          if (client.getJobStatus(id).get().isGloballyTerminalState()) {
            client.requestJobResult(id).get().toJobExecutionResult(getClass().getClassLoader());
          }
          return Files.exists(directory.resolve(file));
        });
  }

  Process startTaskManager() throws IOException {
    Files.write(
        directory.resolve("config.yaml"),
        ConfigurationUtils.convertConfigToWritableLines(config, true));
    Process process =
        new ProcessBuilder(
                Backends.java("-Xmx600m", TaskManagerRunner.class, "--configDir", directory))
            .redirectErrorStream(true)
            .redirectOutput(
                directory.resolve("task-manager-" + taskManagers.size() + ".log").toFile())
            .start();
    taskManagers.add(process);
    return process;
  }

  @Override
  public void close() {
    client.close();
    taskManagers.forEach(process -> process.destroyForcibly().onExit().join());
    jobManager.closeAsync().join();
  }
}
