package dev.varve.cli.explore;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LessonMarkdownTest {
  @Test
  void aTableBecomesATable() {
    assertThat(Course.toHtml("| Policy | Runs |\n|---|---|\n| tiering | 10 |\n"))
        .contains("<table>", "<th>Policy</th>", "<td>10</td>")
        .doesNotContain("|");
  }

  @Test
  void htmlStaysTextButForAnswersAndExponents() {
    assertThat(
            Course.toHtml(
                """
                <details><summary>The <u>answer</u></summary>

                e<sup>k</sup>, a List<String>, <sup title=x> and `<sup>`

                </details>

                <div>block</div>
                """))
        .contains(
            "<details><summary>The &lt;u&gt;answer&lt;/u&gt;</summary>",
            "e<sup>k</sup>, a List&lt;String&gt;, &lt;sup title=x&gt; and <code>&lt;sup&gt;</code>",
            "</details>",
            "&lt;div&gt;block&lt;/div&gt;");
  }
}
