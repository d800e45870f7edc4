package dev.varve.cli.verbs;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.api.KeyRange;
import dev.varve.api.ScanExplanation;
import dev.varve.api.StoreReader;
import dev.varve.cli.experiment.TracedLookup;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.UserError;
import dev.varve.cli.store.OpenStore;
import dev.varve.cli.store.Target;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "explain",
    description =
        "Look a key up or scan a range, and show each step. The exit code is 1 if nothing is there.",
    footer = {
      "%nExamples:",
      "  varve explain data user/1 --bits",
      "  varve explain data user/1 --no-filters",
      "  varve explain data --prefix user/"
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class Explain implements Verb {
  @Parameters(index = "0", arity = "0..1", paramLabel = "KEY")
  private @Nullable String key;

  @Mixin private RangeOptions keys;

  @Option(names = "--bits", description = "Show the bits that each Bloom filter tested.")
  private boolean bits;

  @Option(names = "--no-filters", description = "Ask no filter.")
  private boolean noFilters;

  @Mixin private KeyspaceOption keyspace;
  @Mixin private EncodingOptions encoding;

  @Override
  public int run(Target target, Screen screen) {
    UserError.check(
        (key != null) != keys.isGiven(),
        "give a KEY, or else --prefix, --from or --until. If the key starts with a dash, put -- before it");
    return key != null ? explainGet(key, target, screen) : explainScan(target, screen);
  }

  private int explainScan(Target target, Screen screen) {
    UserError.check(!bits, "--bits is for a KEY, not for a range");
    KeyRange range = keys.range(encoding);
    StoreReader reader = keyspace.in(target.open(Target.Intent.READ));
    ScanExplanation scan = (noFilters ? reader.withoutFilters() : reader).explain(range);
    ObjectNode json =
        Json.object().put("entries", scan.entries()).put("blocksRead", scan.blocksRead());
    String text = scan.toString();
    if (encoding.hasKeyType()) {
      text = "scan " + keys.describe() + text.substring(text.indexOf('\n'));
    }
    screen.show(text, json.set("steps", Json.array(scan.steps(), TracedLookup::toJson)));
    return scan.entries() > 0 ? Program.OK : Program.ABSENT;
  }

  private int explainGet(String typed, Target target, Screen screen) {
    byte[] bytes = encoding.parseKey(typed);
    OpenStore store = target.open(Target.Intent.READ);
    TracedLookup traced = TracedLookup.of(store, keyspace.in(store), bytes, !noFilters);
    ObjectNode json = encoding.keyToJson(bytes);
    byte[] value = traced.lookup().value();
    if (value != null) {
      encoding.putValue(json, bytes, value);
    }
    screen.show(
        traced.toText(bits, encoding::quoteKey, found -> encoding.quoteValue(bytes, found)),
        json.setAll(traced.toJson()));
    return value != null ? Program.OK : Program.ABSENT;
  }
}
