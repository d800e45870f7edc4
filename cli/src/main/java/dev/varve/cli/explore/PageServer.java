package dev.varve.cli.explore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.UserError;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Serves the page's files, and its actions as JSON under {@code api/}. It listens on loopback, and
 * answers only its own page: another site open in the same browser can send requests there too.
 */
final class PageServer implements AutoCloseable {
  private static final int MAX_REQUEST_BYTES = 1 << 20;
  private static final int THREADS = 4;
  private static final String TEXT = "text/plain; charset=utf-8";
  private static final String JSON = "application/json";
  private static final Pattern FILE = Pattern.compile("[a-z]+\\.(html|css|js|svg)");
  private static final Map<String, String> TYPES =
      Map.of(
          "html",
          "text/html; charset=utf-8",
          "css",
          "text/css",
          "js",
          "text/javascript",
          "svg",
          "image/svg+xml");

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Reply(int status, String type, byte[] body) {
    static Reply text(int status, String text) {
      return new Reply(status, TEXT, text.getBytes(UTF_8));
    }
  }

  private final HttpServer server;
  private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);
  private final String path;
  private final BiFunction<String, JsonNode, JsonNode> actions;
  private final Screen screen;

  PageServer(int port, String path, BiFunction<String, JsonNode, JsonNode> actions, Screen screen) {
    this.path = path;
    this.actions = actions;
    this.screen = screen;
    try {
      server =
          HttpServer.create(
              new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port), 0);
    } catch (IOException e) {
      throw new UserError(
          "cannot listen on port "
              + port
              + " ("
              + e.getMessage()
              + "); choose another with --port");
    }
    server.setExecutor(threads);
    server.createContext("/", this::serve);
    server.start();
  }

  String address() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + path;
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      Reply reply = replyTo(exchange);
      Headers headers = exchange.getResponseHeaders();
      headers.set("Content-Type", reply.type);
      headers.set(
          "Content-Security-Policy",
          "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'");
      headers.set("X-Content-Type-Options", "nosniff");
      headers.set("Cache-Control", "no-store");
      exchange.sendResponseHeaders(reply.status, reply.body.length);
      exchange.getResponseBody().write(reply.body);
    }
  }

  private Reply replyTo(HttpExchange exchange) throws IOException {
    String asked = String.valueOf(exchange.getRequestURI().getPath());
    if (!isFromOwnPage(exchange.getRequestHeaders())) {
      return Reply.text(403, "The explorer answers only its own page, at 127.0.0.1 or localhost.");
    } else if (!asked.startsWith(path)) {
      return Reply.text(404, "Use the whole address that the explorer printed.");
    }
    String name = asked.equals(path) ? "index.html" : asked.substring(path.length());
    if (name.startsWith("api/")) {
      // An HTML form cannot send JSON, and another site's script would need a CORS preflight.
      boolean isJson =
          String.valueOf(exchange.getRequestHeaders().getFirst("Content-Type")).startsWith(JSON);
      return exchange.getRequestMethod().equals("POST") && isJson
          ? act(
              name.substring("api/".length()),
              exchange.getRequestBody().readNBytes(MAX_REQUEST_BYTES + 1))
          : Reply.text(405, "An action is a POST of JSON.");
    }
    Matcher file = FILE.matcher(name);
    try (InputStream in = file.matches() ? PageServer.class.getResourceAsStream(name) : null) {
      return in == null
          ? Reply.text(404, "There is no such page.")
          : new Reply(200, requireNonNull(TYPES.get(file.group(1))), in.readAllBytes());
    }
  }

  /**
   * Checks the Host header too, since a site can point its own name at 127.0.0.1 (DNS rebinding).
   */
  private static boolean isFromOwnPage(Headers request) {
    String host = String.valueOf(request.getFirst("Host"));
    String origin = request.getFirst("Origin");
    // Any port: the browser may be at the other end of a forwarded one.
    return host.matches("(127\\.0\\.0\\.1|localhost)(:\\d+)?")
        && (origin == null || origin.equals("http://" + host));
  }

  private Reply act(String action, byte[] body) {
    if (body.length > MAX_REQUEST_BYTES) {
      return Reply.text(413, "the request is over the limit of 1 MiB");
    }
    try {
      return new Reply(
          200, JSON, Json.text(actions.apply(action, Json.parse(body))).getBytes(UTF_8));
    } catch (IOException e) {
      return Reply.text(400, "the request is not JSON");
    } catch (RuntimeException e) {
      if (Program.hasUserMessage(e)) {
        return Reply.text(400, String.valueOf(e.getMessage()));
      }
      e.printStackTrace(screen.err());
      return Reply.text(500, "the explorer failed; its terminal has the details");
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
