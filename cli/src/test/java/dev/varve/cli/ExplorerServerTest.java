package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExplorerServerTest {
  private static final String JSON = "Content-Type: application/json\r\n";
  private static final String PUT = "{\"key\":\"k\",\"value\":\"v\"}";

  @TempDir Path temp;

  /** Written by hand, since an HTTP client would not let the test choose the host's name. */
  private static String send(URI server, String request, String host, String headers, String body)
      throws IOException {
    try (Socket socket = new Socket(InetAddress.getByName(server.getHost()), server.getPort())) {
      socket
          .getOutputStream()
          .write(
              (request
                      + " HTTP/1.1\r\nHost: "
                      + host
                      + "\r\n"
                      + headers
                      + "Connection: close\r\nContent-Length: "
                      + body.length()
                      + "\r\n\r\n"
                      + body)
                  .getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  private static String act(URI server, String action, String body) throws IOException {
    return send(
        server, "POST " + server.getPath() + "api/" + action, server.getAuthority(), JSON, body);
  }

  @Test
  void answersOnlyItsOwnPage() throws IOException {
    try (RunningExplorer explorer = new RunningExplorer()) {
      URI server = explorer.address();
      String own = server.getAuthority();
      assertThat(server.getHost()).isEqualTo("127.0.0.1");
      for (String host :
          List.of("elsewhere.test:" + server.getPort(), "localhost.elsewhere.test", "")) {
        assertThat(send(server, "GET /", host, "", "")).startsWith("HTTP/1.1 403");
        assertThat(
                send(server, "POST /api/put", host, JSON + "Origin: http://" + host + "\r\n", PUT))
            .startsWith("HTTP/1.1 403");
      }
      for (String origin : List.of("http://elsewhere.test", "null", "http://127.0.0.1:1")) {
        assertThat(send(server, "POST /api/put", own, JSON + "Origin: " + origin + "\r\n", PUT))
            .startsWith("HTTP/1.1 403");
      }
      assertThat(send(server, "POST /api/put", own, "Content-Type: text/plain\r\n", PUT))
          .startsWith("HTTP/1.1 405");
      assertThat(send(server, "GET /api/state", own, "", "")).startsWith("HTTP/1.1 405");
      assertThat(act(server, "get", PUT)).contains("\"found\":false");

      assertThat(send(server, "POST /api/put", own, JSON + "Origin: http://" + own + "\r\n", PUT))
          .startsWith("HTTP/1.1 200");
      assertThat(act(server, "get", PUT)).contains("\"found\":true");
      assertThat(send(server, "GET /", "localhost:" + server.getPort(), "", ""))
          .startsWith("HTTP/1.1 200")
          .contains("default-src 'self'");
      assertThat(send(server, "GET /PageServer.class", own, "", "")).startsWith("HTTP/1.1 404");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "put|{|not JSON",
        "fill|{\"count\":1e9}|20,000",
        "table|{\"name\":\"LOCK\"}|no table",
        "refilter|{\"bitsPerKey\":99}|from 1 to 64",
        "bloom|{\"bits\":99999999,\"hashes\":1}|4096",
        "compare|{}|no tables",
        "lesson|{\"name\":\"../cli\"}|no lesson",
        "run-step|{}|start a lesson",
        "put|{\"key\":\"a\\\\b\"}|backslash",
        "frob|{}|no action"
      })
  void aBadRequestGetsAMessageAndTheStoreGoesOn(String action, String body, String message)
      throws IOException {
    try (RunningExplorer explorer = new RunningExplorer()) {
      assertThat(act(explorer.address(), action, body))
          .startsWith("HTTP/1.1 400")
          .contains(message);
      assertThat(act(explorer.address(), "put", PUT)).contains("\"versions\":1");
    }
  }

  @Test
  void aUsersStoreIsReadOnlyAndBehindASecretAddress() throws IOException {
    Path data = temp.resolve("data");
    Result.of("explore", data).assertRefused("there is no store");
    assertThat(data).doesNotExist();
    Result.of("put", data, "k", "secret").ok();
    Result.of("explore", data, "--script", temp.resolve("a.varve")).assertRefused("scratch");
    Map<String, String> before = Contents.ofFiles(data);
    try (RunningExplorer explorer = new RunningExplorer(data)) {
      URI server = explorer.address();
      assertThat(act(server, "get", PUT)).contains("secret");
      assertThat(act(server.resolve("/"), "get", PUT)).startsWith("HTTP/1.1 404");
      for (String action :
          List.of(
              "put",
              "delete",
              "fill",
              "flush",
              "step",
              "compact",
              "refilter",
              "crash",
              "put-large",
              "delete-prefix",
              "snapshot",
              "start-lesson",
              "run-step")) {
        assertThat(act(server, action, PUT)).contains("read-only");
      }
      Result.of("explore", "--port", server.getPort()).assertRefused("--port");
    }
    assertThat(Contents.ofFiles(data)).isEqualTo(before);
  }
}
