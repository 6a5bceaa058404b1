// Starting the page, and what each action does.
"use strict";

const FIRST_STATE = { gpu: "a100", regs: "34", smem: "4096", size: "1000000" };

/** Browsers and course sites cut off links that are much longer. */
const LONGEST_LINK = 60000;

/** Safari refuses more than about three changes of the address a second. */
const LINK_DELAY_MS = 350;

class Page {
  /** @param {Core} core */
  constructor(core) {
    this.core = core;
    this.plots = new Plots(core);
    /** @type {Answer | undefined} */
    this.answer = undefined;
    this.frame = 0;
    this.linkTimer = 0;
  }

  redraw() {
    const refusals = this.core.ask(optionsOf(readForm()));
    markRefusedFields(refusals);
    const answer = refusals.size ? new Refusal([...refusals.values()].join("\n"))
                                 : attempt(() => this.core.advise());
    showProblem(answer instanceof Refusal ? sentence(answer.message) : "");
    if (answer instanceof Refusal) return;
    this.answer = answer;
    showAnswer(answer);
    showUsedValues(answer);
    this.plots.renew();
    const files = [...answer.command.matchAll(/ --(?:device|from) (\S+)/g)].map(found => found[1]);
    showText("command-hint", files.length ? `Save what you pasted as ${files.join(" and ")} first.` : "");
  }

  /** However many events a frame has, it draws once. */
  redrawSoon() {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.redraw());
  }

  /** A log or PTX that is too long gives way to the figures that were read from it. */
  writeLink() {
    clearTimeout(this.linkTimer);
    const state = readForm();
    const isTooLong = () => state.toString().length > LONGEST_LINK;
    if (state.has("log") && isTooLong()) {
      state.delete("log");
      state.delete("kernel");
      const used = this.answer ? usedValues(this.answer) : {};
      for (const name of PASTES.log.replaces) state.set(name, used[name] ?? "");
      showText("notice", "The paste is too long for a link, which holds the kernel's figures.");
    }
    if (isTooLong()) showText("notice", "The paste is too long for a link. Paste one GPU alone.");
    else history.replaceState(null, "", `#${state}`);
  }

  /** @param {string} link What follows the '#'. */
  follow(link) {
    clearTimeout(this.linkTimer);
    const state = new URLSearchParams(link || FIRST_STATE);
    const faults = writeForm(this.core, state);
    this.fillEssentials();
    const lines = faults.slice(0, 5).map(fault => `Left out of the link: ${fault}`);
    showText("notice", lines.join("\n"));
    this.redraw();
  }

  /** So that there is an answer to show after a poor link, or once a paste is gone. */
  fillEssentials() {
    if (!field("gpu").value && !hasLimits()) setField("gpu", FIRST_STATE.gpu);
    if (!field("regs").value && !pasted.has("log") && !field("textbook").checked) {
      setField("regs", FIRST_STATE.regs);
    }
  }

  /**
   * The figures of the kernel or GPU before would otherwise override those of a new one.
   * @param {PasteKind} kind
   */
  adoptPaste(kind) {
    if (pasted.has(kind)) for (const name of PASTES[kind].replaces) setField(name, "");
    else if (kind === "log" && this.answer?.builds) this.keepFigures(this.answer);
    this.fillEssentials();
  }

  /** A GPU from the menu has its own limits, and an invented one needs some to start from. */
  adoptGpu() {
    const invents = !field("gpu").value;
    for (const [name, first] of Object.entries(LIMITS)) {
      field(name).value = invents ? field(name).value || first : "";
    }
    if (invents) field("threads-per-sm").closest("details")?.setAttribute("open", "");
  }

  /**
   * A kernel whose log is gone stays as its figures.
   * @param {Answer} answer
   */
  keepFigures(answer) {
    const used = usedValues(answer);
    for (const name of PASTES.log.replaces) field(name).value ||= used[name];
  }

  /** @param {HTMLInputElement} input The field that changed. */
  edited(input) {
    showText("notice", "");
    field("examples").value = "";
    if (input.dataset.sets) field(input.dataset.sets).value = input.value;
    if (input.id === "shape-slider") {
      field("block").value = shapesOf(this.answer?.block ?? null)[Number(input.value)] ?? "";
    }
    if (input.id === "gpu") this.adoptGpu();
    if (input.id === "advised") {
      field("block").value = input.checked ? "" : field("block").placeholder || "256";
    }
    if (input.id === "textbook") this.fillEssentials();
    for (const kind of PASTE_KINDS) {
      if (input.id === kind) readPaste(this.core, kind);
      if (input.id === kind || input.id === PASTES[kind].menu) this.adoptPaste(kind);
    }
    this.redrawSoon();
    clearTimeout(this.linkTimer);
    this.linkTimer = setTimeout(() => this.writeLink(), LINK_DELAY_MS);
  }

  /** @param {string} kind */
  savePlot(kind) {
    const svg = attempt(() => this.core.plot(kind, 0));
    if (svg instanceof Refusal) return showText("notice", sentence(svg.message));
    const href = `data:image/svg+xml,${encodeURIComponent(svg)}`;
    Object.assign(make("a"), { href, download: `${kind}.svg` }).click();
  }

  /** @param {HTMLElement} button */
  pressed(button) {
    const { clears, copies, saves } = button.dataset;
    if (clears) {
      field(clears).value = "";
      this.edited(field(clears));
    } else if (copies) {
      copy(byId(copies).textContent ?? "", button);
    } else if (saves) {
      this.savePlot(saves);
    } else if (button.id === "copy-link") {
      this.writeLink();
      copy(location.href, button);
    } else if (button.id === "dark") {
      setDark(button.getAttribute("aria-pressed") !== "true");
    }
  }

  listen() {
    form.addEventListener("submit", event => event.preventDefault());
    for (const controls of [form, byId("warp-controls")]) {
      controls.addEventListener("input", ({ target }) =>
        this.edited(/** @type {HTMLInputElement} */ (target)));
    }
    for (const button of all("button")) {
      button.addEventListener("click", () => this.pressed(button));
    }
    field("examples").addEventListener("change", () => {
      if (field("examples").value) location.hash = field("examples").value;
    });
    addEventListener("hashchange", () => this.follow(location.hash.slice(1)));
  }
}

/**
 * @param {string} text
 * @param {HTMLElement} button Says for a moment that it worked.
 */
async function copy(text, button) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    return showText("notice", "This browser does not let the page copy. Select the text instead.");
  }
  const label = button.dataset.label ??= button.textContent ?? "";
  button.textContent = "Copied";
  setTimeout(() => { button.textContent = label; }, 1200);
}

/** @param {boolean} dark */
function setDark(dark) {
  document.documentElement.classList.toggle("dark", dark);
  byId("dark").setAttribute("aria-pressed", String(dark));
}

/** @returns {Promise<Page>} */
async function start() {
  const darkScheme = matchMedia("(prefers-color-scheme: dark)");
  setDark(darkScheme.matches);
  darkScheme.addEventListener("change", ({ matches }) => setDark(matches));

  const core = await Core.load(byId("core").textContent ?? "");
  showText("version", core.call("lca_version"));
  fillMenu("gpu", [{ value: "", label: "An invented GPU", group: "" }, ...core.gpus().entries]);
  const page = new Page(core);
  page.listen();
  page.follow(location.hash.slice(1));
  return page;
}

const started = start();
started.catch(error => showText("notice", `The page could not start in this browser: ${error}`));
