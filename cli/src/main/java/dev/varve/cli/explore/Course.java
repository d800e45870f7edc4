package dev.varve.cli.explore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.cli.experiment.KeyGenerator;
import dev.varve.cli.io.ByteEncoding;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.UserError;
import dev.varve.cli.shell.Shell;
import dev.varve.cli.store.ScratchStore;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.commonmark.Extension;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.node.HtmlBlock;
import org.commonmark.node.HtmlInline;
import org.commonmark.node.Node;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.NodeRenderer;
import org.commonmark.renderer.html.HtmlNodeRendererContext;
import org.commonmark.renderer.html.HtmlRenderer;
import org.commonmark.renderer.html.HtmlWriter;

/**
 * The lessons of docs/course, which the build puts into the jar, and how far the scratch store is
 * in one of them. A lesson's steps are the commands of its transcripts. The page names a step by
 * its number, so it can run no other command.
 */
final class Course {
  private static final Pattern LISTED =
      Pattern.compile("(?m)^\\d+\\. \\[(.*)]\\(([\\w-]+)\\.md\\)");
  private static final Pattern COMMAND = Pattern.compile("(?m)^varve> (.*)$");

  private final ScratchStore scratch;
  private final KeyGenerator generator;
  private final List<String> outputs = new ArrayList<>();
  private String current = "";

  /** Where the lesson's last step left the store. */
  private Position position = new Position(0, 0);

  private boolean strayed;

  /** Every change to a store is a write, or an event of its history. */
  private record Position(long writes, long events) {}

  Course(ScratchStore scratch, KeyGenerator generator) {
    this.scratch = scratch;
    this.generator = generator;
  }

  private static String read(String name) {
    try (InputStream in =
        requireNonNull(Course.class.getResourceAsStream("course/" + name + ".md"), name)) {
      return new String(in.readAllBytes(), UTF_8).replace("\r\n", "\n");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String textOf(String lesson) {
    UserError.check(
        LISTED.matcher(read("README")).results().anyMatch(link -> link.group(2).equals(lesson)),
        "there is no lesson " + ByteEncoding.quote(lesson));
    return read(lesson);
  }

  /** Without the lines that say how to run it at a terminal, and which page is next. */
  static JsonNode lesson(String name) {
    return Json.object()
        .put("html", toHtml(textOf(name).replaceAll("(?m)^(`java -jar|Next: ).*$", "")));
  }

  /** HTML in the Markdown stays text, but for the few bare tags that Markdown has no form for. */
  static String toHtml(String markdown) {
    List<Extension> tables = List.of(TablesExtension.create());
    return HtmlRenderer.builder()
        .extensions(tables)
        .sanitizeUrls(true)
        .nodeRendererFactory(BareTags::new)
        .build()
        .render(Parser.builder().extensions(tables).build().parse(markdown));
  }

  private record BareTags(HtmlNodeRendererContext context) implements NodeRenderer {
    private static final Pattern ALLOWED = Pattern.compile("&lt;(/?(?:details|summary|sup))&gt;");

    @Override
    public Set<Class<? extends Node>> getNodeTypes() {
      return Set.of(HtmlBlock.class, HtmlInline.class);
    }

    @Override
    public void render(Node node) {
      StringBuilder escaped = new StringBuilder();
      new HtmlWriter(escaped)
          .text(
              node instanceof HtmlBlock block
                  ? block.getLiteral()
                  : ((HtmlInline) node).getLiteral());
      context.getWriter().raw(ALLOWED.matcher(escaped).replaceAll("<$1>"));
    }
  }

  void start(String lesson) {
    textOf(lesson);
    scratch.reset();
    generator.reset();
    outputs.clear();
    current = lesson;
    position = positionNow();
    strayed = false;
  }

  void runStep(int step) {
    UserError.check(!current.isEmpty(), "start a lesson first");
    List<String> commands =
        COMMAND.matcher(textOf(current)).results().map(line -> line.group(1)).toList();
    UserError.check(
        step == outputs.size() && step < commands.size(),
        "the steps of a lesson run once each, in order");
    strayed = hasLeftLesson();
    StringWriter output = new StringWriter();
    PrintWriter both = new PrintWriter(output, true);
    Shell shell = new Shell(scratch, new Screen(both, both, false), generator);
    shell.skipEvents();
    shell.run(commands.get(step));
    outputs.add(output.toString().replace("\r\n", "\n"));
    position = positionNow();
  }

  private Position positionNow() {
    return new Position(scratch.open().inspector().lastSequence(), scratch.history().count());
  }

  /** Whether anything but the lesson's own steps has changed the store since it started. */
  private boolean hasLeftLesson() {
    return !current.isEmpty() && (strayed || !position.equals(positionNow()));
  }

  JsonNode progress() {
    ObjectNode json = Json.object().put("current", current).put("left", hasLeftLesson());
    json.set("outputs", Json.strings(outputs));
    return json.set(
        "lessons",
        Json.array(
            LISTED.matcher(read("README")).results().toList(),
            link -> Json.object().put("name", link.group(2)).put("title", link.group(1))));
  }
}
