package dev.varve.cli.verbs;

import dev.varve.api.StoreAccess;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Quantities;
import dev.varve.cli.io.Screen;
import dev.varve.cli.store.Target;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "put",
    description = "Set a key's value. Creates the store and the keyspace if need be.",
    footer = {
      "%nExamples:",
      "  varve put data user/1 Ada",
      "  varve put data token secret --ttl 30m --keyspace sessions",
      "  varve put data --hex 00ff cafe",
      "  varve put data -- flags -h"
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class Put implements Verb {
  @Parameters(index = "0", paramLabel = "KEY")
  private String key;

  @Parameters(
      index = "1",
      paramLabel = "VALUE",
      description = "If the key or the value starts with a dash, put -- before the key.")
  private String value;

  @Mixin private KeyspaceOption keyspace;
  @Mixin private EncodingOptions encoding;

  @Option(
      names = "--ttl",
      paramLabel = "TIME",
      converter = Quantities.Time.class,
      description = "Let it expire after 90s, 30m, 12h or 7d.")
  private @Nullable Duration lifetime;

  @Override
  public int run(Target target, Screen screen) {
    byte[] keyBytes = encoding.parseKey(key);
    byte[] valueBytes = encoding.parseValue(value);
    String name = keyspace.name();
    StoreAccess into = target.open(Target.Intent.CREATE).creating(name);
    if (lifetime == null) {
      into.put(keyBytes, valueBytes);
    } else {
      into.put(keyBytes, valueBytes, lifetime);
    }
    screen.report("", Json.object().put("written", true));
    return Program.OK;
  }
}
