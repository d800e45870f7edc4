package dev.varve.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.openqa.selenium.By;
import org.openqa.selenium.ElementClickInterceptedException;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.StaleElementReferenceException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.WindowType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;

/** Headless Chromium on one page. Each action returns once the page has drawn its result. */
final class Browser implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final ChromeDriver driver;

  private Browser(File browser, File chromedriver) {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(browser)
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-dev-shm-usage",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox"); // As root it does not start otherwise.
    }
    options.setCapability("goog:loggingPrefs", Map.of("browser", "ALL"));
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder().usingDriverExecutable(chromedriver).build(), options);
  }

  void resize(int width, int height) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
  }

  static Browser start() {
    return new Browser(
        require("chromium", "chromium-browser", "google-chrome"), require("chromedriver"));
  }

  /**
   * The first of these programs that is on the PATH. Without one the test is skipped, unless {@code
   * -Dvarve.browser} demands it.
   */
  static File require(String... names) {
    Optional<File> found =
        Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
            .flatMap(directory -> Stream.of(names).map(name -> new File(directory, name)))
            .filter(File::canExecute)
            .findFirst();
    if (found.isEmpty()) {
      String reason = "Skipping a test of the explorer: " + names[0] + " is not on the PATH.";
      assertThat(System.getProperty("varve.browser")).as(reason).isNull();
      System.err.println(reason);
      Assumptions.abort(reason);
    }
    return found.orElseThrow();
  }

  void open(URI address) {
    driver.get(address.toString());
    settle();
  }

  void reload() {
    driver.navigate().refresh();
    settle();
  }

  /** Stops the page's requests. */
  void leave() {
    driver.get("about:blank");
  }

  /** Runs the work in a second tab on the same page. */
  void inAnotherTab(Runnable work) {
    String first = driver.getWindowHandle();
    URI address = URI.create(driver.getCurrentUrl());
    driver.switchTo().newWindow(WindowType.TAB);
    try {
      open(address);
      work.run();
    } finally {
      driver.close();
      driver.switchTo().window(first);
    }
  }

  void choose(String list, String value) {
    click(list + " option[value='" + value + "']");
  }

  void click(String selector) {
    await(
        () -> {
          try {
            driver.findElement(By.cssSelector(selector)).click();
            return true;
          } catch (StaleElementReferenceException | ElementClickInterceptedException e) {
            return false; // A redraw replaced or moved it between the two calls.
          }
        });
    settle();
  }

  void type(String selector, String text) {
    WebElement field = driver.findElement(By.cssSelector(selector));
    field.sendKeys(Keys.chord(Keys.CONTROL, "a"), text);
  }

  /** Presses keys wherever the focus is. */
  void press(CharSequence... keys) {
    for (CharSequence key : keys) {
      driver.switchTo().activeElement().sendKeys(key);
      settle();
    }
  }

  /** Presses Tab until the focus is on such an element. */
  void tabTo(String selector) {
    for (int presses = 0; count(selector + ":focus") == 0; presses++) {
      assertThat(presses).as("presses of Tab on the way to %s", selector).isLessThan(40);
      new Actions(driver).sendKeys(Keys.TAB).perform();
    }
  }

  String text(String selector) {
    return String.join("\n", texts(selector));
  }

  List<String> texts(String selector) {
    return ((List<?>)
            driver.executeScript(
                "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)",
                selector))
        .stream().map(String::valueOf).toList();
  }

  int count(String selector) {
    return texts(selector).size();
  }

  Object evaluate(String expression) {
    return driver.executeScript("return " + expression);
  }

  void await(BooleanSupplier condition) {
    for (long start = System.nanoTime();
        !condition.getAsBoolean();
        LockSupport.parkNanos(20_000_000)) {
      assertThat(Duration.ofNanos(System.nanoTime() - start))
          .as("waiting for the page")
          .isLessThan(PATIENCE);
    }
  }

  void settle() {
    await(() -> count("body[aria-busy=false]") == 1);
  }

  /** Script errors, failed loads and whatever the content security policy blocked. */
  List<String> complaints() {
    return driver.manage().logs().get("browser").getAll().stream().map(Object::toString).toList();
  }

  void screenshot(String name) throws IOException {
    await(() -> evaluate("document.getAnimations().length").equals(0L) && count(".gone") == 0);
    Files.write(
        Files.createDirectories(Path.of("target", "screenshots")).resolve(name + ".png"),
        driver.getScreenshotAs(OutputType.BYTES));
  }

  @Override
  public void close() {
    driver.quit();
  }
}
