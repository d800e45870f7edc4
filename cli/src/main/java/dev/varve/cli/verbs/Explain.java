package dev.varve.cli.verbs;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.cli.experiment.TracedLookup;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Screen;
import dev.varve.cli.store.OpenStore;
import dev.varve.cli.store.Target;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "explain",
    description = "Look a key up, and show each step. The exit code is 1 if it is absent.",
    footer = {
      "%nExamples:",
      "  varve explain data user/1 --bits",
      "  varve explain data user/1 --no-filters"
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class Explain implements Verb {
  @Parameters(index = "0", paramLabel = "KEY")
  private String key;

  @Option(names = "--bits", description = "Show the bits that each Bloom filter tested.")
  private boolean bits;

  @Option(names = "--no-filters", description = "Ask no filter.")
  private boolean noFilters;

  @Mixin private KeyspaceOption keyspace;
  @Mixin private EncodingOptions encoding;

  @Override
  public int run(Target target, Screen screen) {
    byte[] bytes = encoding.parseKey(key);
    OpenStore store = target.open(Target.Intent.READ);
    TracedLookup traced = TracedLookup.of(store, keyspace.in(store), bytes, !noFilters);
    ObjectNode json = Json.putBytes(Json.object(), "key", bytes, encoding.isHex());
    byte[] value = traced.lookup().value();
    if (value != null) {
      Json.putBytes(json, "value", value, encoding.isHex());
    }
    screen.show(traced.toText(bits, encoding::quote), json.setAll(traced.toJson()));
    return value != null ? Program.OK : Program.ABSENT;
  }
}
