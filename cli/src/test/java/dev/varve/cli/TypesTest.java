package dev.varve.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Varve;
import dev.varve.api.Codec;
import dev.varve.api.Codecs;
import dev.varve.api.Pair;
import dev.varve.api.Tuple;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The command on keyspaces that a program wrote through codecs. */
class TypesTest {
  @TempDir Path temp;
  private Path data;

  @BeforeEach
  void writeJobs() {
    data = temp.resolve("data");
    try (Varve db = Varve.open(data)) {
      var jobs = db.keyspace("jobs").typed(Codecs.tuple(Codecs.STRING, Codecs.LONG), Codecs.LONG);
      jobs.add(Tuple.of("ann", -1L), 50);
      jobs.put(Tuple.of("ann", 10L), -2L);
      jobs.put(Tuple.of("anna", 2L), 3L);
    }
  }

  private Result onJobs(String verb, Object... args) {
    return Result.of(
        Stream.concat(
                Stream.of(
                    verb, data, "-k", "jobs", "--key-type", "string,long", "--value-type", "long"),
                Stream.of(args))
            .toArray());
  }

  @Test
  void everyVerbTakesAndPrintsThem() {
    assertThat(onJobs("get", "ann,-1").ok()).isEqualTo("50\n");
    assertThat(onJobs("scan", "--prefix", "ann").ok()).isEqualTo("ann,-1\t50\nann,10\t-2\n");
    assertThat(onJobs("scan", "--from", "ann,0", "--until", "anna", "--json").ok())
        .isEqualTo("{\"keyspace\":\"jobs\",\"key\":[\"ann\",10],\"value\":-2}\n");
    assertThat(onJobs("explain", "anna,2").ok()).startsWith("get anna,2\n").contains("= 3,");
    assertThat(onJobs("explain", "--prefix", "ann").ok())
        .startsWith("scan the prefix \"ann\"\n")
        .contains("= 2 entries");

    onJobs("put", "bo,5", "6").ok();
    onJobs("delete", "ann", "--prefix").ok();
    onJobs("compact", "--prefix", "ann").ok();
    assertThat(onJobs("scan").ok()).isEqualTo("anna,2\t3\nbo,5\t6\n");
    assertThat(onJobs("get", "ann,10").err()).contains("\"ann,10\" is absent");
  }

  @Test
  void inspectPrintsWhatFitsThem() throws IOException {
    try (Stream<Path> files = Files.list(data)) {
      Path table = files.filter(file -> file.toString().endsWith(".sst")).findAny().orElseThrow();
      assertThat(
              Result.of(
                      "inspect",
                      table,
                      "--entries",
                      "--key-type",
                      "string,long",
                      "--value-type",
                      "long")
                  .ok())
          .contains("#1:anna,2 = 3", "(keyspace names):\"jobs\"");
    }
  }

  private static <T> Object[] sample(String type, String text, Codec<T> codec, T value) {
    return new Object[] {type, text, codec.encode(value)};
  }

  static Stream<Object[]> samples() {
    String id = "123e4567-e89b-12d3-a456-426614174000";
    String time = "1969-12-31T23:59:59.000000001Z";
    return Stream.of(
        sample("string", "Zoë, too", Codecs.STRING, "Zoë, too"),
        sample("int", "-2147483648", Codecs.INTEGER, Integer.MIN_VALUE),
        sample("long", "9223372036854775807", Codecs.LONG, Long.MAX_VALUE),
        sample("double", "-1.0E-300", Codecs.DOUBLE, -1e-300),
        sample("double", "NaN", Codecs.DOUBLE, Double.NaN),
        sample("uuid", id, Codecs.UUID, UUID.fromString(id)),
        sample("instant", time, Codecs.INSTANT, Instant.parse(time)),
        sample(
            "string,bytes,int,string",
            "=a\\x2cb\\x00\\\\,\\xff,-1,c,d",
            Codecs.tuple(Codecs.STRING, Codecs.BYTES, Codecs.INTEGER, Codecs.STRING),
            Tuple.of("=a,b\0\\", new byte[] {-1}, -1, "c,d")),
        sample(
            "pair:string,long,int",
            ",0,0",
            Codecs.pair(Codecs.STRING, Codecs.pair(Codecs.LONG, Codecs.INTEGER)),
            new Pair<>("", new Pair<>(0L, 0))));
  }

  @ParameterizedTest
  @MethodSource("samples")
  void textStandsForTheCodecsBytesAlsoThroughFiles(String type, String text, byte[] bytes) {
    Path store = temp.resolve("other");
    String keys = "--key-type=" + type;
    String values = "--value-type=" + type;
    Result.of("put", store, keys, values, "--", text, text).ok();
    assertThat(Result.of("scan", store, keys, values).ok()).isEqualTo(text + "\t" + text + "\n");

    for (String format : new String[] {"jsonl", "csv", "tsv"}) {
      Path file = temp.resolve("file." + format);
      Result.of("export", store, file, keys, values).ok();
      Result.of("load", temp.resolve(format), file, keys, values).ok();
      try (Varve db = Varve.open(temp.resolve(format))) {
        assertThat(db.get(bytes)).as(format).isEqualTo(bytes);
      }
    }
  }

  @Test
  void whatDoesNotFitIsRefusedByName() {
    onJobs("get", "ann").assertRefused("1 part", "string,long");
    onJobs("put", "ann,x", "1").assertRefused("\"x\" is not a long");
    onJobs("put", "ann,1", "1.5").assertRefused("\"1.5\" is not a long");
    Result.of("get", data, "1-2-3-4-5", "--key-type", "uuid").assertRefused("not a UUID");
    Result.of("get", data, "1", "--key-type", "float").assertRefused("no type \"float\"", "double");
    Result.of("scan", data, "-k", "jobs", "--key-type", "long").assertRefused("--key-type");
    Result.of("scan", data, "-k", "jobs", "--key-type", "string,long", "--value-type", "int")
        .assertRefused("the value of ann,-1", "--value-type");
    Stream.of("30d", "1e999", "0x1p3")
        .forEach(
            text ->
                Result.of("get", data, text, "--key-type", "double").assertRefused("not a double"));
    Result.of("delete", data, "ann,bo", "--prefix", "--key-type", "pair:string,string")
        .assertRefused("longer keys");
    Result.of("export", data, "--key-type", "long").assertRefused("--keyspace");

    Result.of("put", data, "ann,1", "", "--key-type", "pair:string,long").ok();
    Result.of("scan", data, "--key-type", "string,long").assertRefused("pair:string,long");
  }
}
