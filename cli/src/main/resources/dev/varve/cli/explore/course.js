// A lesson beside the store. Each command of its transcripts becomes a button, and shows what it really printed.
import { announce, ask, enqueue, on } from "./api.js";
import { find, input, make, recall, remember } from "./dom.js";
import { follow, forgetLookup } from "./lookup.js";

/** @type {Course | null} */
let course = null;
let loaded = "";
/** @type {(state: State) => Promise<void>} */
let redraw = async () => {};

/** @param {Course | null} now */
export async function drawCourse(now) {
  if (!now) return;
  if (!course) {
    find("#lessons").append(
      ...now.lessons.map(({ name, title }, index) => new Option(`${index + 1}. ${title}`, name)),
    );
    input("#lessons").value = recall("lesson") ?? (now.current || now.lessons[0].name);
  }
  course = now;
  const name = input("#lessons").value;
  if (name !== loaded) await load(name);
  const outputs = name === now.current ? now.outputs : [];
  find("#left-lesson").hidden = !(now.left && name === now.current);
  document.querySelectorAll("#lesson .step").forEach((step, index) => {
    const [button, output] = /** @type {HTMLElement[]} */ ([...step.children]);
    button.ariaDisabled = String(index !== outputs.length);
    button.classList.toggle("primary", index === outputs.length);
    const text = outputs[index] ?? "";
    if (output.textContent !== text)
      output.replaceChildren(...(text.match(/.*\n|.+/g) ?? []).map(line));
  });
}

/**
 * A line of output whose last column wraps by itself, so that the columns before it stay aligned.
 * @param {string} text
 */
function line(text) {
  const columns = /^.* {2}(?=\S)/.exec(text)?.[0] ?? "";
  return make(
    "span",
    "line",
    make("span", "", columns),
    make("span", "", text.slice(columns.length)),
  );
}

/** @param {string} name */
async function load(name) {
  const lesson = find("#lesson");
  // The server makes this from the jar's own Markdown. Nothing of a store ever passes through here.
  lesson.innerHTML = (await ask("lesson", { name })).html;
  lesson.querySelectorAll("a").forEach((link) => link.replaceWith(...link.childNodes));
  let number = 0;
  lesson.querySelectorAll("code.language-console").forEach((transcript) => {
    const commands = [...(transcript.textContent ?? "").matchAll(/^varve> (.*)$/gm)];
    transcript.parentElement?.replaceWith(
      ...commands.map(([, command]) => step(name, number++, command)),
    );
  });
  lesson.scrollTop = 0;
  loaded = name;
}

/** @type {(name: string, number: number, command: string) => HTMLElement} */
function step(name, number, command) {
  const button = make("button", "", command);
  button.addEventListener("click", () => {
    announce("");
    enqueue(async () => {
      if (course?.current !== name)
        throw new Error("start this lesson first, which empties the store");
      if (number < course.outputs.length) return;
      // A later step first runs those that were passed over, as in an answer that was not opened.
      for (let next = course.outputs.length; next <= number; next++) {
        await redraw(await ask("run-step", { step: next }));
        const question = lookupOf(
          find("#lesson").querySelectorAll(".step button")[next].textContent ?? "",
          course.outputs[next],
        );
        if (question) {
          await follow(question);
          find("#lookup").scrollIntoView({ block: "nearest" });
        }
      }
      button.parentElement?.scrollIntoView({ block: "nearest" });
    });
  });
  return make("div", "step", button, make("pre", ""));
}

/**
 * The lookup that a step made, if it made one. A traced get or scan names its key in its first
 * line, which is the only place to learn the key that `false-positive` found.
 * @type {(command: string, output: string) => Question | null}
 */
function lookupOf(command, output) {
  const key = (/^(?:get |scan \[)"([^"]*)"/.exec(output) ??
    /^(?:snapshot )?get (\S+)$/.exec(command))?.[1];
  if (key === undefined) return null;
  return {
    action: command.includes("--prefix") ? "scan" : "get",
    keyspace: "",
    key,
    filters: !command.includes("--no-filters"),
    snapshot: command.startsWith("snapshot"),
  };
}

/** @param {(state: State) => Promise<void>} draw */
export function wireCourse(draw) {
  redraw = draw;
}

on("#lessons", "change", (typed) => {
  remember("lesson", typed.lessons);
  return drawCourse(course);
});
on("#lesson-form", "submit", async (typed) => {
  forgetLookup();
  await redraw(await ask("start-lesson", { name: typed.lessons }));
});
