package dev.varve.cli.verbs;

import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.api.StoreAccess;
import dev.varve.api.StoreReader;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.UserError;
import dev.varve.cli.store.OpenStore;
import dev.varve.cli.store.Target;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "delete",
    description = "Remove a key. The exit code is 1 if it was absent.",
    footer = {"%nExamples:", "  varve delete data user/1", "  varve delete data 2025/ --prefix"})
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class Delete implements Verb {
  @Parameters(index = "0", paramLabel = "KEY")
  private String key;

  @Mixin private KeyspaceOption keyspace;
  @Mixin private EncodingOptions encoding;

  @Option(names = "--prefix", description = "Remove every key that starts with KEY.")
  private boolean prefix;

  @Override
  public int run(Target target, Screen screen) {
    byte[] bytes = prefix ? encoding.parsePrefixToDelete(key) : encoding.parseKey(key);
    UserError.check(!prefix || bytes.length > 0, "an empty prefix would delete every key");
    OpenStore store = target.open(Target.Intent.CHANGE);
    StoreAccess from = keyspace.in(store);
    boolean existed = store.inspector().quietly(from, reader -> exists(reader, bytes));
    if (prefix) {
      from.deleteRange(KeyRange.prefix(bytes));
    } else {
      from.delete(bytes);
    }
    screen.report(
        existed
            ? ""
            : (prefix ? "no key started with %s" : "%s was absent")
                .formatted(encoding.label(bytes, key)),
        Json.object().put("deleted", existed));
    return existed ? Program.OK : Program.ABSENT;
  }

  private boolean exists(StoreReader reader, byte[] bytes) {
    if (!prefix) {
      return reader.get(bytes) != null;
    }
    try (Scan scan = reader.scan(KeyRange.prefix(bytes))) {
      return scan.iterator().hasNext();
    }
  }
}
