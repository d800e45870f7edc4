package dev.varve.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.cli.io.Arguments;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.UserError;
import dev.varve.cli.store.ScratchStore;
import dev.varve.cli.store.Target;
import dev.varve.cli.verbs.Verb;
import dev.varve.error.ConflictException;
import dev.varve.util.Printable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "tx",
    description = "Scratch store: run one transaction beside the other commands.",
    footer = {"%nExamples:", "  tx begin", "  tx get apple", "  tx put apple green", "  tx commit"})
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class TransactionVerb implements Verb {
  enum Action {
    BEGIN,
    GET,
    PUT,
    COMMIT,
    ABORT
  }

  @Parameters(index = "0", paramLabel = "ACTION", description = "begin, get, put, commit or abort.")
  private Action action;

  @Parameters(index = "1", arity = "0..1", paramLabel = "KEY")
  private @Nullable String key;

  @Parameters(index = "2", arity = "0..1", paramLabel = "VALUE")
  private @Nullable String value;

  @Override
  public int run(Target target, Screen screen) {
    ScratchStore scratch = Shell.scratch(target);
    UserError.check(
        (action == Action.GET || action == Action.PUT) == (key != null)
            && (action == Action.PUT) == (value != null),
        "get takes a KEY, put a KEY and a VALUE, and the others neither");
    switch (action) {
      case BEGIN -> scratch.begin();
      case GET -> {
        return SnapshotVerb.show(scratch.transaction(false), requireNonNull(key), screen);
      }
      case PUT ->
          scratch
              .transaction(false)
              .put(
                  Arguments.parseText(requireNonNull(key)).getBytes(UTF_8),
                  Arguments.parseText(requireNonNull(value)).getBytes(UTF_8));
      case ABORT -> scratch.transaction(true).close();
      case COMMIT -> {
        try {
          scratch.transaction(true).commit();
          screen.report("committed", Json.object().put("committed", true));
        } catch (ConflictException e) { // It is an outcome, which must not stop a script.
          screen.report(
              "not committed: "
                  + Printable.quoted(e.key())
                  + " has changed since the transaction began",
              Json.object().put("committed", false));
          return Program.ABSENT;
        }
      }
    }
    return Program.OK;
  }
}
