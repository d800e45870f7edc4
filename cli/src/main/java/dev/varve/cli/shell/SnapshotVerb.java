package dev.varve.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.api.StoreReader;
import dev.varve.cli.io.Arguments;
import dev.varve.cli.io.ByteEncoding;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.UserError;
import dev.varve.cli.store.ScratchStore;
import dev.varve.cli.store.Target;
import dev.varve.cli.verbs.Verb;
import dev.varve.util.Printable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "snapshot",
    description = "Scratch store: hold the store as it is now, and read from that.",
    footer = {"%nExamples:", "  snapshot take", "  snapshot get apple", "  snapshot release"})
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class SnapshotVerb implements Verb {
  enum Action {
    TAKE,
    GET,
    RELEASE
  }

  @Parameters(index = "0", paramLabel = "ACTION", description = "take, get or release.")
  private Action action;

  @Parameters(index = "1", arity = "0..1", paramLabel = "KEY")
  private @Nullable String key;

  @Override
  public int run(Target target, Screen screen) {
    ScratchStore scratch = Shell.scratch(target);
    UserError.check(
        (action == Action.GET) == (key != null), "get takes a KEY, and the others take none");
    if (key != null) {
      return show(
          scratch.snapshot().orElseThrow(() -> new UserError("there is no snapshot")).reader(),
          key,
          screen);
    } else if (action == Action.TAKE) {
      scratch.takeSnapshot();
    } else {
      scratch.releaseSnapshot();
    }
    return Program.OK;
  }

  static int show(StoreReader reader, String key, Screen screen) {
    byte[] value = reader.get(Arguments.parseText(key).getBytes(UTF_8));
    if (value == null) {
      screen.report(ByteEncoding.quote(key) + " is absent", Json.object().putNull("value"));
      return Program.ABSENT;
    }
    screen.show(Printable.of(value), Json.putBytes(Json.object(), "value", value, false));
    return Program.OK;
  }
}
