package dev.varve.cli.shell;

import dev.varve.cli.experiment.KeyGenerator;
import dev.varve.cli.experiment.TextbookFilter;
import dev.varve.cli.io.Arguments;
import dev.varve.cli.io.ByteEncoding;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Screen;
import dev.varve.cli.store.Target;
import dev.varve.cli.verbs.Verb;
import dev.varve.util.Printable;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "bloom",
    description = "Try a textbook Bloom filter, apart from the store.",
    footer = {
      "%nExamples:",
      "  bloom 32 3 --add cat dog --ask cat cow",
      "  bloom 1000 7 --fill 100"
    })
final class Bloom implements Verb {
  private static final int MAX_DRAWN_BITS = 64;

  @Parameters(index = "0", paramLabel = "BITS")
  private int bits;

  @Parameters(index = "1", paramLabel = "HASHES")
  private int hashes;

  @Option(names = "--add", arity = "1..*", paramLabel = "WORD", description = "Words to add.")
  private List<String> added = new ArrayList<>();

  @Option(names = "--fill", paramLabel = "N", description = "Add this many made-up words.")
  private int made;

  @Option(names = "--ask", arity = "1..*", paramLabel = "WORD", description = "Words to ask about.")
  private List<String> asked = new ArrayList<>();

  @Override
  public int run(Target target, Screen screen) {
    TextbookFilter filter = new TextbookFilter(bits, hashes);
    StringJoiner text = new StringJoiner("\n");
    IntStream.range(0, made).mapToObj(KeyGenerator::key).forEach(filter::add);
    List<String> questions = asked.stream().map(Arguments::parseText).toList();
    for (String word : added.stream().map(Arguments::parseText).toList()) {
      filter.add(word);
      text.add(line(filter.bits(), "add", word, filter));
    }
    for (String word : questions) {
      char[] marks = " ".repeat(bits).toCharArray();
      filter.positions(word).forEach(bit -> marks[bit.intValue()] = '^');
      text.add(line(new String(marks), "ask", word, filter) + ": " + filter.ask(word).words());
    }
    text.add(
        Screen.format(
            "%s in %s: %s of absent words get through, %s predicted",
            Screen.count(filter.size(), "word"),
            Screen.count(bits, "bit"),
            Printable.percent(filter.measuredRate()),
            Printable.percent(filter.predictedRate())));
    screen.show(text.toString(), filter.toJson(questions));
    return Program.OK;
  }

  private String line(String picture, String action, String word, TextbookFilter filter) {
    return (bits <= MAX_DRAWN_BITS ? picture + "  " : "")
        + action
        + " "
        + ByteEncoding.quote(word)
        + ", bits "
        + filter.positions(word);
  }
}
