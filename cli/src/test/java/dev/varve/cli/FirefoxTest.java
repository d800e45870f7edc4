package dev.varve.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * The page's main path in a second browser. Firefox speaks WebDriver BiDi itself, so it needs no
 * driver.
 */
class FirefoxTest implements WebSocket.Listener {
  private static final ObjectMapper JSON = new ObjectMapper();

  @TempDir Path profile;

  private final BlockingQueue<String> messages = new LinkedBlockingQueue<>();
  private final StringBuilder partial = new StringBuilder();
  private final List<String> errors = new ArrayList<>();
  private WebSocket socket;
  private String tab;
  private int lastId;

  @Test
  @Timeout(240)
  @Tag("full")
  void writeFlushLookUpCrashAndBrowse() throws Exception {
    File program = Browser.require("firefox-esr", "firefox");
    Files.writeString(profile.resolve("user.js"), "user_pref(\"network.dns.disabled\", true);\n");
    ProcessBuilder start =
        new ProcessBuilder(
            program.toString(),
            "--headless",
            "--no-remote",
            "--profile",
            profile.toString(),
            "--remote-debugging-port",
            "0");
    start.environment().put("HOME", profile.toString());
    Path output = profile.resolve("output");
    Process firefox = start.redirectErrorStream(true).redirectOutput(output.toFile()).start();
    try (RunningExplorer explorer = new RunningExplorer()) {
      connect(firefox, output);
      send(
          "browsingContext.navigate",
          Map.of("context", tab, "url", explorer.address().toString(), "wait", "complete"));
      settle();
      for (String button :
          List.of("#fill", "#flush", "#fill", "#flush", "#fill", "#false-positive", "#compare")) {
        click(button);
      }
      assertThat(text("#answer")).contains("is absent, 1 block read");
      assertThat(text("#tested")).matches("1+");
      String picture =
          send("browsingContext.captureScreenshot", Map.of("context", tab)).get("data").asText();
      Files.write(
          Files.createDirectories(Path.of("target", "screenshots")).resolve("firefox.png"),
          Base64.getDecoder().decode(picture));
      click("#path button.block");
      assertThat(text("dialog[open] #table-note")).endsWith("the key is not in it.");
      for (String button :
          List.of("#table-close", "#torn", "#crash", "#compact", "#show-keys", "#entries button")) {
        click(button);
      }
      assertThat(text("#history")).contains("recovered the log", "(450 entries)");
      assertThat(text("#value-text")).matches("v\\d+");
      assertThat(errors).isEmpty();
      send("browser.close", Map.of());
      firefox.waitFor(20, TimeUnit.SECONDS);
    } finally {
      firefox.descendants().forEach(ProcessHandle::destroyForcibly);
      firefox.destroyForcibly().waitFor();
    }
  }

  private void connect(Process firefox, Path output) throws Exception {
    Matcher address = Pattern.compile("listening on (ws://\\S+)\\s").matcher("");
    while (!address.reset(Files.readString(output)).find()) {
      assertThat(firefox.waitFor(100, TimeUnit.MILLISECONDS))
          .as(Files.readString(output))
          .isFalse();
    }
    socket =
        HttpClient.newHttpClient()
            .newWebSocketBuilder()
            .buildAsync(URI.create(address.group(1) + "/session"), this)
            .get();
    send("session.new", Map.of("capabilities", Map.of()));
    send("session.subscribe", Map.of("events", List.of("log.entryAdded")));
    tab = send("browsingContext.create", Map.of("type", "tab")).get("context").asText();
    send(
        "browsingContext.setViewport",
        Map.of("context", tab, "viewport", Map.of("width", 1280, "height", 720)));
  }

  @Override
  public CompletionStage<?> onText(WebSocket from, CharSequence text, boolean last) {
    partial.append(text);
    if (last) {
      messages.add(partial.toString());
      partial.setLength(0);
    }
    from.request(1);
    return null;
  }

  private JsonNode send(String method, Map<String, ?> parameters) throws Exception {
    socket
        .sendText(
            JSON.writeValueAsString(Map.of("id", ++lastId, "method", method, "params", parameters)),
            true)
        .get();
    while (true) {
      JsonNode message = JSON.readTree(messages.take());
      if (message.path("id").asInt() == lastId) {
        assertThat(message.get("type").asText()).as("%s", message).isEqualTo("success");
        return message.get("result");
      } else if (message.at("/params/level").asText().equals("error")) {
        errors.add(message.at("/params/text").asText());
      }
    }
  }

  private JsonNode evaluate(String expression) throws Exception {
    JsonNode outcome =
        send(
            "script.evaluate",
            Map.of(
                "expression", expression, "target", Map.of("context", tab), "awaitPromise", true));
    assertThat(outcome.has("result")).as("%s", outcome).isTrue();
    return outcome.get("result");
  }

  private String text(String selector) throws Exception {
    return evaluate("document.querySelector('" + selector + "').textContent").get("value").asText();
  }

  /** A redraw can move the element from under the pointer, so a click that missed is made again. */
  private void click(String selector) throws Exception {
    evaluate(
        "window.clicked = false; addEventListener('click', (event) => { window.clicked = Boolean(event.target.closest('"
            + selector
            + "')); }, { capture: true, once: true })");
    press(selector);
    if (!evaluate("window.clicked").get("value").asBoolean()) {
      press(selector);
    }
  }

  private void press(String selector) throws Exception {
    Map<String, ?> element =
        Map.of(
            "type",
            "element",
            "element",
            Map.of(
                "sharedId",
                evaluate("document.querySelector('" + selector + "')").get("sharedId").asText()));
    List<?> moves =
        List.of(
            Map.of("type", "pointerMove", "x", 0, "y", 0, "origin", element),
            Map.of("type", "pointerDown", "button", 0),
            Map.of("type", "pointerUp", "button", 0));
    send(
        "input.performActions",
        Map.of(
            "context",
            tab,
            "actions",
            List.of(Map.of("type", "pointer", "id", "mouse", "actions", moves))));
    settle();
  }

  private void settle() throws Exception {
    evaluate(
        "(async () => { while (document.body.ariaBusy !== 'false') await new Promise(wake => setTimeout(wake, 20)); })()");
  }
}
