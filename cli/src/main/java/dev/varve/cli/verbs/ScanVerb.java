package dev.varve.cli.verbs;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.api.Entry;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.api.StoreAccess;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.UserError;
import dev.varve.cli.store.OpenStore;
import dev.varve.cli.store.Target;
import dev.varve.cli.transfer.Row;
import java.util.Iterator;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "scan",
    description = "Print keys and values in order, with a tab between them.",
    footer = {
      "%nWith --json, each entry is one line of JSON.",
      "%nExamples:",
      "  varve scan data --prefix user/",
      "  varve scan data -k jobs --key-type string,long --prefix ann",
      "  varve scan data --from b --until d --reverse --limit 10"
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class ScanVerb implements Verb {
  @Mixin private RangeOptions keys;

  @Option(names = "--reverse", description = "From the last key to the first.")
  private boolean reverse;

  @Option(names = "--limit", paramLabel = "N", description = "At most this many.")
  private long limit = Long.MAX_VALUE;

  @Option(names = "--keys-only", description = "Leave out the values.")
  private boolean keysOnly;

  @Mixin private KeyspaceOption keyspace;
  @Mixin private EncodingOptions encoding;

  @Override
  public int run(Target target, Screen screen) {
    UserError.check(limit >= 0, "--limit must not be negative");
    KeyRange range = keys.range(encoding);
    OpenStore store = target.open(Target.Intent.READ);
    StoreAccess source = keyspace.in(store);

    try (Scan scan = reverse ? source.scanReverse(range) : source.scan(range)) {
      Iterator<Entry> entries = scan.iterator();
      for (long count = 1; count <= limit && entries.hasNext(); count++) {
        Entry entry = entries.next();
        screen.line(count, screen.json() ? Json.text(json(entry)) : text(entry));
      }
    }
    screen.checkOutput();
    return Program.OK;
  }

  private String text(Entry entry) {
    return encoding.showKey(entry.key())
        + (keysOnly ? "" : "\t" + encoding.showValue(entry.key(), entry.value()));
  }

  private ObjectNode json(Entry entry) {
    return keysOnly
        ? encoding.keyToJson(entry.key())
        : encoding.toJson(Row.of(keyspace.name(), entry));
  }
}
