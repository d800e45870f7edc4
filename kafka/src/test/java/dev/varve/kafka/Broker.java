package dev.varve.kafka;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;

/** A real Kafka broker on loopback, in a JVM of its own. */
final class Broker implements AutoCloseable {
  private static final String SETTINGS =
      """
      process.roles=broker,controller
      node.id=1
      listeners=PLAINTEXT://127.0.0.1:%1$s,CONTROLLER://127.0.0.1:%2$s
      advertised.listeners=PLAINTEXT://127.0.0.1:%1$s
      controller.listener.names=CONTROLLER
      controller.quorum.voters=1@127.0.0.1:%2$s
      log.dirs=%3$s
      log.cleaner.backoff.ms=3600000
      offsets.topic.replication.factor=1
      offsets.topic.num.partitions=1
      transaction.state.log.replication.factor=1
      transaction.state.log.min.isr=1
      transaction.state.log.num.partitions=1
      transaction.abort.timed.out.transaction.cleanup.interval.ms=500
      group.initial.rebalance.delay.ms=0
      group.min.session.timeout.ms=1000
      """;

  final String address;
  private final Child process;

  Broker(Path directory) throws IOException {
    Path settings = Files.createDirectories(directory).resolve("broker.properties");
    try (ServerSocket clients = freePort();
        ServerSocket controller = freePort()) {
      address = "127.0.0.1:" + clients.getLocalPort();
      Files.writeString(
          settings,
          SETTINGS.formatted(
              clients.getLocalPort(),
              controller.getLocalPort(),
              directory.resolve("data").toString().replace('\\', '/')));
    }
    List<String> options =
        "quick".equals(System.getProperty("varve.effort"))
            ? List.of("-Xmx1g", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
            : List.of("-Xmx1g");
    process = new Child(directory.resolve("broker.out"), options, Broker.class.getName(), settings);
    process.awaitLine("ready");
  }

  private static ServerSocket freePort() throws IOException {
    return new ServerSocket(0, 1, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
  }

  public static void main(String[] args) throws IOException {
    StorageTool.execute(
        new String[] {"format", "--config", args[0], "--cluster-id", Uuid.randomUuid().toString()},
        System.out);
    new KafkaRaftServer(KafkaConfig.fromProps(Utils.loadProps(args[0])), Time.SYSTEM).startup();
    System.out.println("ready");
    Child.awaitEndOfInput();
    Runtime.getRuntime().halt(0);
  }

  Map<String, Object> client(Map<String, Object> settings) {
    Map<String, Object> all = new HashMap<>(settings);
    all.put("bootstrap.servers", address);
    return all;
  }

  void createTopics(int partitions, String... names)
      throws ExecutionException, InterruptedException {
    try (Admin admin = Admin.create(client(Map.of()))) {
      admin
          .createTopics(
              Stream.of(names).map(name -> new NewTopic(name, partitions, (short) 1)).toList())
          .all()
          .get();
      // If a partition turns a producer's first batch away and takes its second, the first is never
      // accepted. So wait until each answers.
      Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
      Stream.of(names)
          .forEach(
              name ->
                  IntStream.range(0, partitions)
                      .forEach(i -> ends.put(new TopicPartition(name, i), OffsetSpec.latest())));
      Child.await(
          "the topics",
          () ->
              admin
                  .listOffsets(ends)
                  .all()
                  .toCompletionStage()
                  .handle((offsets, failure) -> failure == null)
                  .toCompletableFuture()
                  .join());
    }
  }

  @Override
  public void close() {
    process.kill();
  }
}
