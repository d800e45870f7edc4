// A lesson beside the store. Each command of its transcripts becomes a button, and shows what it really printed.
import { announce, ask, enqueue, on } from "./api.js";
import { find, input, make, recall, remember } from "./dom.js";
import { follow } from "./lookup.js";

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
  document.querySelectorAll("#lesson .step").forEach((step, index) => {
    const [button, output] = /** @type {HTMLElement[]} */ ([...step.children]);
    button.ariaDisabled = String(index !== outputs.length);
    button.classList.toggle("primary", index === outputs.length);
    output.textContent = outputs[index] ?? "";
  });
}

/** @param {string} name */
async function load(name) {
  const lesson = find("#lesson");
  // This markup is the project's own, from the jar. Nothing of a store ever passes through here.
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
      for (let next = course.outputs.length; next <= number; next++)
        await redraw(await ask("run-step", { step: next }));
      const key = /^explain ([^\s-]\S*)/.exec(command)?.[1];
      if (key)
        await follow({
          action: "get",
          keyspace: "",
          key,
          filters: !command.includes("--no-filters"),
          snapshot: false,
        });
    });
  });
  return make("div", "step", button, make("pre", ""));
}

/** @param {(state: State) => Promise<void>} draw */
export function wireCourse(draw) {
  redraw = draw;
}

on("#lessons", "change", (typed) => {
  remember("lesson", typed.lessons);
  return drawCourse(course);
});
on("#lesson-form", "submit", async (typed) =>
  redraw(await ask("start-lesson", { name: typed.lessons })),
);
