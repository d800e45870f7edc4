package dev.varve.cli.verbs;

import dev.varve.cli.io.DataType;
import dev.varve.cli.io.EntryTypes;
import dev.varve.cli.io.UserError;
import picocli.CommandLine.Option;

/** Which codecs the keys and values were stored with. */
final class TypeOptions {
  @Option(
      names = "--key-type",
      paramLabel = "TYPE",
      description =
          "string, bytes, int, long, double, uuid or instant. Commas make a tuple, as in string,long, whose keys are typed as ann,7. For Codecs.pair, put pair: in front.")
  private String key = "bytes";

  @Option(
      names = "--value-type",
      paramLabel = "TYPE",
      description = "The same for values. A counter is a long.")
  private String value = "bytes";

  EntryTypes types() {
    return new EntryTypes(DataType.named(key), DataType.named(value));
  }

  /** For a file, whose cells are either all hex or all typed. */
  EntryTypes typesUnless(boolean hex) {
    EntryTypes types = types();
    UserError.check(!hex || types.isPlain(), "--hex and a type do not go together in a file");
    return types;
  }
}
