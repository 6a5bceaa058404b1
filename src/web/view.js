// Showing an answer. Users' text reaches the document as text nodes, or escaped inside the SVG.
"use strict";

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
function all(selector) {
  return /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
}

/**
 * @param {string} tag
 * @param {...(Node | string)} children
 * @returns {HTMLElement}
 */
function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/**
 * Leaves the same text alone, so that screen readers do not repeat it.
 * @param {string} id
 * @param {string} text
 */
function showText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/**
 * Makes a node's children like `wanted`, touching only what differs. Most of a redraw would
 * otherwise go to laying out text that has not changed.
 * @param {Node} parent
 * @param {Node[]} wanted
 */
function patch(parent, wanted) {
  const present = [...parent.childNodes];
  for (const extra of present.slice(wanted.length)) extra.remove();
  wanted.forEach((node, place) => {
    const old = present[place];
    if (!old) parent.appendChild(node);
    else if (old.isEqualNode(node)) return;
    else if (old instanceof Element && node instanceof Element && isSameKind(old, node)) {
      for (const { name, value } of node.attributes) setAttribute(old, name, value);
      patch(old, [...node.childNodes]);
    } else old.replaceWith(node);
  });
}

/**
 * @param {Element} a
 * @param {Element} b
 * @returns {boolean}
 */
function isSameKind(a, b) {
  return a.tagName === b.tagName && a.getAttributeNames().join() === b.getAttributeNames().join();
}

/**
 * @param {Element} element
 * @param {string} name
 * @param {string} value
 */
function setAttribute(element, name, value) {
  if (element.getAttribute(name) !== value) element.setAttribute(name, value);
}

/**
 * @param {string} message As the library writes it.
 * @returns {string}
 */
function sentence(message) {
  return message.replace(/^[a-z]/, letter => letter.toUpperCase()).replace(/[^.?]$/, "$&.");
}

/** @param {Step[]} steps */
function showSteps(steps) {
  patch(byId("steps"), steps.map(({ title, working, hardware }) => {
    const item = make("li", make("strong", title), make("span", working));
    if (hardware) item.append(make("em", `On the hardware: ${hardware.working}`));
    return item;
  }));
}

/**
 * @param {number | null} fraction
 * @param {number} places
 * @returns {string}
 */
function percent(fraction, places) {
  return fraction ? `${Math.round(fraction * 10 ** (places + 2)) / 10 ** places}%` : "";
}

/**
 * @param {number[] | null} sides
 * @returns {string} Such as 256 or 32x8.
 */
function shape(sides) {
  return (sides ?? []).join("x").replace(/(x1)+$/, "");
}

/** @param {Answer} answer */
function showAlternatives(answer) {
  const choices = answer.showsSpeed ? [answer, ...answer.alternatives] : [];
  byId("alternatives-section").hidden = choices.filter(one => one.estimated_speed).length < 2;
  patch(byId("alternatives"), choices.map(({ block, grid, occupancy, estimated_speed }) => {
    const cells = [shape(block), shape(grid), percent(occupancy, 1), percent(estimated_speed, 0)];
    return make("tr", ...cells.map(cell => make("td", cell || "–")));
  }));
}

/** @type {Record<string, string>} */
const VERDICTS = { proved: "✓ Proved safe.", unproved: "⚠ Not proved safe.", unread: "Code not read." };

/** @param {Answer} answer */
function showVerdict({ safety, safety_reason, instead }) {
  setAttribute(byId("verdict"), "data-safety", safety);
  showText("safety", VERDICTS[safety] ?? "");
  showText("safety-reason", sentence(safety_reason ?? ""));
  const grid = instead?.grid ? ` in a grid of ${shape(instead.grid)}` : "";
  showText("instead", !instead ? "" : `Instead: blocks of ${shape(instead.block)}${grid} compute ` +
    `the same, an estimated ${instead.gain.toFixed(instead.gain < 2 ? 2 : 1)} times as fast.`);
}

/** @param {Answer} answer */
function showAnswer(answer) {
  const { error, kernel: { demangled }, limitedBy } = answer;
  const runs = !error && answer.block !== null;
  const occupancy = percent(answer.occupancy, 1);
  const build = answer.builds > 1 ? `, the first of ${answer.builds} builds,` : "";
  showText("answer-title", (demangled ? `${demangled}${build} on ` : "") + answer.deviceName);
  showText("device-facts", answer.facts);
  showVerdict(answer);
  showText("launch", answer.launch.trimEnd());
  showText("error", error ? sentence(`cannot run: ${error.message}`) : "");
  byId("figures").hidden = byId("copy-launch").hidden = !runs;
  showText("occupancy", runs ? occupancy : "");
  showText("blocks-per-sm", runs ? `${answer.blocks_per_sm}` : "");
  showText("resident-blocks", `${(runs && answer.resident_blocks) || "–"}`);
  showText("limited-by", runs ? limitedBy : "");
  showText("summary", !runs ? "Cannot run" :
    `Block ${shape(answer.block)}: ${occupancy} occupancy, limited by ${limitedBy}`);
  const notes = [...answer.remarks, ...answer.notes.map(({ message }) => message)];
  patch(byId("notes"), notes.map(note => make("li", sentence(note))));
  showSteps(answer.steps);
  showAlternatives(answer);
  showText("command", answer.command);
  showText("output", answer.output);
}

/**
 * Dims the last answer while the question has a problem.
 * @param {string} problem Empty if there is none.
 */
function showProblem(problem) {
  showText("problem", problem);
  if (problem) showText("summary", problem);
  byId("results").classList.toggle("stale", problem !== "");
}
