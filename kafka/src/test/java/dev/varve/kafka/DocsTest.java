package dev.varve.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("full")
class DocsTest {
  @Test
  void theProgramCountsWordsOnVarve(@TempDir Path temp) throws Exception {
    Matcher block =
        Pattern.compile("```java\n(.*?)```", Pattern.DOTALL)
            .matcher(Files.readString(Path.of("../docs/kafka-streams.md")));
    assertThat(block.find()).isTrue();
    Path source = Files.writeString(temp.resolve("CountWords.java"), block.group(1));
    try (Broker broker = new Broker(temp.resolve("broker"))) {
      broker.createTopics(1, "lines");
      try (var producer =
          new KafkaProducer<>(
              broker.client(Map.of()), new StringSerializer(), new StringSerializer())) {
        producer.send(new ProducerRecord<>("lines", "to be or not to be")).get();
      }
      try (Child program =
          new Child(
              temp.resolve("out"),
              List.of(),
              source.toString(),
              broker.address,
              temp.resolve("state"))) {
        program.awaitLine("be 2");
        assertThat(temp.resolve("state/count-words/1_0/varve/counts/MANIFEST")).exists();
      }
    }
  }
}
