package dev.varve.cli;

import static dev.varve.testkit.Samples.utf8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Varve;
import dev.varve.api.Durability;
import dev.varve.api.Keyspace;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The page on a developer's own store. */
@Tag("full")
class ExplorerOwnStoreTest extends PageTest {
  private static final String SITE =
      "https://www.example.com/a/rather/long/path/that/all/share/item-";

  private Path pages() {
    Path data = temp.resolve("data");
    Instant past = Instant.now().minusSeconds(3600);
    try (Varve db =
        Varve.builder()
            .durability(Durability.UNLOGGED)
            .manualCompaction()
            .clock(() -> past)
            .open(data)) {
      Keyspace pages = db.keyspace("pages");
      IntStream.range(1000, 4000)
          .forEach(
              i ->
                  pages.put(
                      utf8(SITE + i),
                      utf8(
                          "{\"id\":"
                              + i
                              + ",\"price\":1.10,\"text\":\""
                              + "word ".repeat(30)
                              + "end\"}")));
      pages.put(utf8(SITE + 3003), utf8("soon gone"), past.plusSeconds(1));
      db.flush();
      pages.put(utf8(SITE + 3001), utf8("newer"));
      pages.delete(utf8(SITE + 3002));
    }
    return data;
  }

  @Test
  void itOpensOnDataAndListsKeysAndWholeValues() throws IOException {
    explore(pages());
    page.click("#show-keys");
    assertThat(page.texts("#entries b")).hasSize(50).startsWith(SITE + 1000);
    page.click("#browse-next");
    assertThat(page.texts("#entries b")).startsWith(SITE + 1050);
    page.type("#browse-prefix", SITE + 300);
    page.type("#browse-until", SITE + 3005);
    page.click("#browse");
    assertThat(page.texts("#entries b")).containsExactly(SITE + 3000, SITE + 3001, SITE + 3004);

    page.click("#entries button");
    assertThat(page.text("#value-text")).startsWith("{\"id\":3000,").endsWith("word end\"}");
    page.choose("#value-form-choice", "hex");
    assertThat(page.text("#value-text")).startsWith("00000000  7b 22 69 64");
    page.choose("#value-form-choice", "json");
    assertThat(page.text("#value-text")).contains("\n  \"price\" : 1.10,\n");
    page.screenshot("keys");
    page.click("#value-follow");
    assertThat(page.text("#answer")).startsWith("\"" + SITE + "3000\" = ");
  }

  @Test
  void aLookupLeadsToItsBlockWhereDeadEntriesAreMarked() throws IOException {
    explore(pages());
    get(SITE + 3000);
    page.screenshot("own-store");
    page.click("#path button.block");
    assertThat(page.texts("#table-blocks details[open] .wanted"))
        .singleElement()
        .asString()
        .contains(SITE + 3000);
    page.screenshot("block");
    Map.of(3001, "overwritten", 3002, "deleted", 3003, "expired", 1234, "")
        .forEach(
            (number, fate) -> {
              page.type("#table-key", SITE + number);
              page.click("#table-find");
              assertThat(page.text("#table-note")).endsWith("the key is in it.");
              assertThat(page.text("#table-blocks .wanted mark")).isEqualTo(fate);
            });
  }

  @Test
  void itFollowsAWriter() {
    Path data = temp.resolve("data");
    try (Varve service = Varve.builder().manualCompaction().open(data)) {
      service.put(utf8("k"), utf8("1"));
      explore(data);
      get("k");
      service.flush();
      page.await(() -> page.count(TABLE) == 1);
      service.put(utf8("k"), utf8("2"));
      service.compact();
      page.await(
          () ->
              page.text("#answer").startsWith("\"k\" = \"2\"")
                  && page.texts("#run-names span").equals(List.of("L6")));
      assertThat(page.text("#history")).contains("the writer flushed", "the writer merged");
    }
  }

  @Test
  void aRedrawSparesAHalfTypedPageNumberAndWaitsForAPressedButton() {
    Path data = temp.resolve("data");
    try (Varve service = Varve.open(data)) {
      service.put(utf8("long"), utf8("word ".repeat(100_000)));
      explore(data);
      page.click("#show-keys");
      page.click("#entries button");
      page.evaluate("document.querySelector('#value-page').focus()");
      page.evaluate("document.querySelector('#value-page').value = '3'");
      service.put(utf8("new"), utf8("1"));
      page.await(() -> page.count("#entries button") == 2);
      page.settle();
      assertThat(page.evaluate("document.querySelector('#value-page').value")).isEqualTo("3");

      Object order =
          page.evaluate(
              """
              import("./api.js").then(async ({ ask }) => {
                const order = [];
                const send = (type) => document.querySelector("#entries button")
                  .dispatchEvent(new PointerEvent(type, { bubbles: true }));
                send("pointerdown");
                const answer = ask("state").then(() => order.push("answer"));
                for (let i = 0; i < 20; i++) await fetch("api.js", { cache: "no-store" });
                order.push("release");
                send("pointerup");
                await answer;
                return order.join();
              })""");
      assertThat(order).isEqualTo("release,answer");
    }
  }

  @Test
  void anAddOverADeletedKeyIsLiveAndAScanLeadsToItsFirstBlock() {
    Path data = temp.resolve("data");
    try (Varve db = Varve.builder().manualCompaction().open(data)) {
      db.put(utf8("hits"), new byte[8]);
      db.flush();
      db.delete(utf8("hits"));
      db.flush();
      db.add(utf8("hits"), 1);
    }
    explore(data);
    page.type("#read-key", "h");
    page.click("#scan");
    page.click("#path button.block");
    assertThat(page.text("#table-note")).startsWith("The scan starts in the block at ");
    assertThat(page.count("#table-blocks li")).isEqualTo(1);
    assertThat(page.count("#table-blocks mark")).isZero();
  }
}
