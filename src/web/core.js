// The C library, compiled to WebAssembly. src/web/exports.c is the other side.
"use strict";

/**
 * An Answer is what `lcadvise --json --explain` prints, with the Extras of reply.c.
 * @typedef {{block: number[] | null, grid: number[] | null, occupancy: number,
 *            blocks_per_sm: number, resident_blocks: number | null,
 *            estimated_speed: number | null}} Choice
 * @typedef {{title: string, working: string, hardware?: {working: string}}} Step
 * @typedef {{deviceName: string, facts: string, builds: number, launch: string, command: string,
 *            output: string, limitedBy: string, showsSpeed: boolean, remarks: string[],
 *            most: Record<string, number>}} Extras
 * @typedef {Choice & Extras & {device: {sm_count: number | null}, alternatives: Choice[],
 *            kernel: {demangled: string | null, regs: number | null, static_smem: number,
 *                     barriers: number},
 *            safety: string, safety_reason: string | null,
 *            instead?: {block: number[], grid: number[] | null, gain: number} | null,
 *            error?: {message: string}, notes: {message: string}[], steps: Step[]}} Answer
 * @typedef {{value: string, label: string, group: string}} Entry One line of a menu.
 * @typedef {{entries: Entry[], notes: string[]}} Menu
 */

/** Input that the library refused. Its message names the cause and the next step. */
class Refusal extends Error {}

class Core {
  /**
   * @param {string} base64 The module, compressed with gzip.
   * @returns {Promise<Core>}
   */
  static async load(base64) {
    const packed = new Blob([Uint8Array.from(atob(base64), c => c.charCodeAt(0))]).stream();
    // Reached by name, since tsc 4 has no type for it.
    const gunzip = new (Reflect.get(window, "DecompressionStream"))("gzip");
    const bytes = await new Response(packed.pipeThrough(gunzip)).arrayBuffer();
    const module = await WebAssembly.compile(bytes);
    // The C library links calls for files that the page never opens; each would answer ENOSYS.
    const calls = WebAssembly.Module.imports(module).map(({ name }) => [name, () => 52]);
    const imports = { wasi_snapshot_preview1: Object.fromEntries(calls) };
    return new Core(await WebAssembly.instantiate(module, imports));
  }

  /** @param {WebAssembly.Instance} instance */
  constructor({ exports }) {
    this.memory = /** @type {WebAssembly.Memory} */ (exports.memory);
    this.functions = /** @type {Record<string, (...values: number[]) => number>} */ (exports);
    this.functions._initialize();
  }

  /**
   * @param {number} address Of a C string.
   * @returns {string}
   */
  read(address) {
    const bytes = new Uint8Array(this.memory.buffer, address);
    return new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0)));
  }

  /**
   * @param {string} text
   * @returns {number} The address of a copy, to be freed.
   */
  write(text) {
    const bytes = new TextEncoder().encode(text.replaceAll("\0", "\uFFFD") + "\0");
    const address = this.functions.malloc(bytes.length);
    if (!address) throw new Refusal("the text is too large; paste a part of it");
    new Uint8Array(this.memory.buffer, address).set(bytes);
    return address;
  }

  /**
   * @param {string} name Of an export that returns text, or NULL after a failure.
   * @param {string[]} texts Its first arguments.
   * @param {number[]} numbers The rest.
   * @returns {string}
   */
  call(name, texts = [], numbers = []) {
    /** @type {number[]} */
    const addresses = [];
    try {
      for (const text of texts) addresses.push(this.write(text));
      const reply = this.functions[name](...addresses, ...numbers);
      if (!reply) throw new Refusal(this.read(this.functions.lca_error()));
      return this.read(reply);
    } finally {
      for (const address of addresses) this.functions.free(address);
    }
  }

  /** @returns {Menu} */
  gpus() {
    return JSON.parse(this.call("page_gpus"));
  }

  /**
   * Replaces an earlier paste, also if this one is refused. Blank text only removes it.
   * @param {"dump" | "log"} kind
   * @param {string} text
   * @returns {Menu} The GPUs or the kernels in it.
   */
  paste(kind, text) {
    return JSON.parse(this.call(`page_paste_${kind}`, [text.trim() && text]));
  }

  /**
   * @param {Iterable<[string, string]>} options As the command takes them, without dashes.
   * @returns {Map<string, string>} Why each bad one was left out.
   */
  ask(options) {
    const refusals = new Map();
    this.call("page_clear");
    for (const [name, value] of options) {
      const refusal = attempt(() => this.call("page_set", [name, value]));
      if (refusal instanceof Refusal) refusals.set(name, refusal.message);
    }
    return refusals;
  }

  /** @returns {Answer} To what was last asked. */
  advise() {
    return JSON.parse(this.call("page_advise"));
  }

  /**
   * @param {string} kind As lcadvise plot --kind takes it.
   * @param {number} width In pixels, or 0 for a slide.
   * @returns {string} The last answer as SVG.
   */
  plot(kind, width) {
    return this.call("page_plot", [kind], [width]);
  }
}

/**
 * @template T
 * @param {() => T} work
 * @returns {T | Refusal}
 */
function attempt(work) {
  try {
    return work();
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}
