package dev.varve.cli.verbs;

import dev.varve.cli.io.Program;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.Terminals;
import dev.varve.cli.io.UserError;
import dev.varve.cli.store.OpenStore;
import dev.varve.cli.store.Target;
import dev.varve.cli.transfer.Row;
import java.util.Optional;
import org.jline.terminal.spi.SystemStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "get",
    description = "Print a key's value. The exit code is 1 if the key is absent.",
    footer = {
      "%nBackslashes are doubled, and bytes that are not printable are shown as \\xNN.",
      "%nExamples:",
      "  varve get data user/1",
      "  varve get data -k jobs 42 --key-type long --value-type long",
      "  varve get data logo --raw > logo.png"
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class Get implements Verb {
  @Parameters(index = "0", paramLabel = "KEY")
  private String key;

  @Mixin private KeyspaceOption keyspace;
  @Mixin private EncodingOptions encoding;

  @Option(
      names = "--raw",
      description = "Write the value's bytes and nothing else, to a file or a pipe.")
  private boolean raw;

  @Override
  public int run(Target target, Screen screen) {
    UserError.check(!raw || !screen.json(), "--raw and --json do not go together");
    UserError.check(
        !raw || !Terminals.isTerminal(SystemStream.Output),
        "--raw does not write to a terminal; send it to a file or a pipe");
    byte[] keyBytes = encoding.parseKey(key);
    OpenStore store = target.open(Target.Intent.READ);
    Optional<Row> found = Row.find(store, keyspace.name(), keyspace.in(store), keyBytes);
    if (found.isEmpty()) {
      screen.report(
          encoding.label(keyBytes, key) + " is absent",
          encoding.keyToJson(keyBytes).putNull("value"));
      return Program.ABSENT;
    } else if (raw) {
      writeRaw(found.get().value());
    } else {
      screen.show(encoding.showValue(keyBytes, found.get().value()), encoding.toJson(found.get()));
    }
    return Program.OK;
  }

  private static void writeRaw(byte[] value) {
    System.out.writeBytes(value);
    UserError.check(!System.out.checkError(), "cannot write the output");
  }
}
