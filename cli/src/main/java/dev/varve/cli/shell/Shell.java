package dev.varve.cli.shell;

import dev.varve.cli.experiment.KeyGenerator;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.TextFile;
import dev.varve.cli.io.UserError;
import dev.varve.cli.simulator.SimulateCommand;
import dev.varve.cli.store.History;
import dev.varve.cli.store.ScratchStore;
import dev.varve.cli.store.Target;
import dev.varve.cli.verbs.InspectCommand;
import dev.varve.cli.verbs.Verbs;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jline.reader.Parser;
import org.jline.reader.SyntaxError;
import org.jline.reader.impl.DefaultParser;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Runs lines of commands on one store, and after each says what the store did meanwhile. */
public final class Shell {
  static final String PROMPT = "varve> ";

  private static final int SHOWN_EVENTS = 5;

  /** Splits a line into words. Backslashes are kept, because the commands decode the escapes. */
  static final Parser WORDS = new DefaultParser().escapeChars(null).eofOnUnclosedQuote(true);

  private final Target target;
  private final Screen screen;
  private final CommandLine commands = new CommandLine(new Root());
  private long eventsShown;

  @Command(
      name = "",
      description = "Put quotes round a word with spaces. A line that starts with # is a comment.",
      synopsisHeading = "",
      customSynopsis = "Type a command, help COMMAND, or exit.")
  private static final class Root {}

  public Shell(Target target, Screen screen, KeyGenerator generator) {
    this.target = target;
    this.screen = screen;
    Stream.concat(
            Verbs.common().stream(),
            Stream.of(
                new Fill(generator),
                new Read(),
                new Flush(),
                new Tree(),
                new MemtableVerb(),
                new Compare(),
                new FalsePositive(),
                new Bloom(),
                new StepVerb(),
                new Crash(),
                new SnapshotVerb(),
                new TransactionVerb(),
                new Refilter()))
        .forEach(verb -> commands.addSubcommand(Verbs.on(target, verb)));
    Program.withHelp(
            commands
                .addSubcommand(new InspectCommand(target::directory))
                .addSubcommand(new SimulateCommand()))
        .addSubcommand(new CommandLine.HelpCommand());
  }

  Map<String, CommandLine> verbs() {
    return commands.getSubcommands();
  }

  /** Runs the lines up to the first error, which it names. An absent key is no error. */
  public void runScript(TextFile script, boolean echo) {
    AtomicBoolean ended = new AtomicBoolean();
    script.forEachLine(
        (line, number) -> {
          ended.compareAndSet(false, isExit(line));
          if (!ended.get()) {
            if (echo) {
              screen.echo(isComment(line) ? line.strip() : PROMPT + line.strip());
            }
            if (run(line) == Program.ERROR) {
              throw script.error(number, "the script stopped here");
            }
          }
        });
  }

  static boolean isExit(String line) {
    return Set.of("exit", "quit").contains(line.strip());
  }

  private static boolean isComment(String line) {
    return line.strip().startsWith("#");
  }

  /** Returns the line's exit code. */
  public int run(String line) {
    if (line.isBlank() || isComment(line)) {
      return Program.OK;
    }
    List<String> words;
    try {
      words =
          WORDS.parse(line.strip(), line.strip().length(), Parser.ParseContext.ACCEPT_LINE).words();
    } catch (SyntaxError e) {
      screen.say(
          "a quote is not closed; put a word that has one kind of quote inside the other kind");
      return Program.ERROR;
    }
    int exitCode = Program.run(commands, screen.out(), screen.err(), words.toArray(String[]::new));
    screen.out().flush();
    if (target instanceof ScratchStore scratch) {
      showEvents(scratch.history());
    }
    return exitCode;
  }

  /** Leaves out of the next command's report what has happened so far. */
  public void skipEvents() {
    eventsShown = target instanceof ScratchStore scratch ? scratch.history().count() : 0;
  }

  private void showEvents(History history) {
    // A memtable freeze is shown only if it is the last event; otherwise its flush says enough.
    List<History.Item> events =
        history.after(eventsShown).stream()
            .filter(
                event -> event.type() != History.Type.FREEZE || event.number() == history.count())
            .toList();
    if (events.size() > SHOWN_EVENTS) {
      screen.echo(
          "* ... more flushes"
              + (events.stream()
                      .limit(events.size() - (long) SHOWN_EVENTS)
                      .anyMatch(event -> event.type() == History.Type.COMPACT)
                  ? " and compactions"
                  : ""));
    }
    events.stream()
        .skip(Math.max(0, events.size() - SHOWN_EVENTS))
        .forEach(event -> screen.echo("* " + event.text()));
    eventsShown = history.count();
  }

  static ScratchStore scratch(Target target) {
    if (target instanceof ScratchStore scratch) {
      return scratch;
    }
    throw new UserError("that is only for a scratch store; start the shell with no directory");
  }
}
