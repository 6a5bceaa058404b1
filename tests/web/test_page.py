"""The page in headless Chromium, from file://. `make check-page` runs this."""

import json
import random
import shlex
import unittest
from urllib.parse import parse_qs, urlencode

from browser import PAGE, Browser
from support import ROOT, TOY, CommandTest, run

DUMP = """\
Device 0: "Toy <b>&"
  CUDA Capability Major/Minor version number:    6.1
  ( 5) Multiprocessors, (128) CUDA Cores/MP:     640 CUDA Cores
Device 1: "Second card"
  CUDA Capability Major/Minor version number:    8.6
  (30) Multiprocessors, (128) CUDA Cores/MP:     3840 CUDA Cores
"""
LOG = """\
ptxas info    : Compiling entry function '_Z4blurPKfPfi' for 'sm_86'
ptxas info    : Used 40 registers, 4224 bytes smem, 372 bytes cmem[0]
ptxas info    : Compiling entry function '_Z5scaleIfEvPT_' for 'sm_86'
ptxas info    : Used 72 registers, 360 bytes cmem[0]
"""
SHOWN = ["command", "output", "launch", "error", "problem", "notice", "answer-title"]
SHOWN += ["occupancy", "blocks-per-sm", "resident-blocks", "limited-by"]
SHOWN += ["dump-message", "log-message", "safety", "safety-reason", "instead", "shape"]
TRANSPOSE = (ROOT / "tests/data/sectors/transpose.ptx").read_text()
VERDICTS = {"proved": "Proved safe", "unproved": "Not proved safe", "unread": "Code not read"}
LIMITS = {"blocks": "block slots", "shared_memory": "shared memory"}


def random_question(draw):
    """Options of every field, for GPUs of every age; many of the launches cannot run."""
    gpus = "940mx 1080ti gtx580 k80 v100 t4 a100 rtx3090 rtx4090 h100 b200 rtx5090 sm_13 sm_62"
    question = {"gpu": draw.choice(gpus.split()), "regs": draw.randint(8, draw.choice([64, 160]))}
    for name, chance, values in [
        ("smem", 0.5, [100, 4096, "12K", 20000, 49152, "60K"]),
        ("size", 0.8, [0, 1000, "1e6", 3 << 30, "1920x1080", "4Kx4K", "100x100x100"]),
        ("block", 0.4, [32, 100, 256, 1024, 2000, "32x8", "8x8x8"]),
        ("mapping", 0.2, ["stride", "rows", "warps"]),
        ("per-thread", 0.05, [4]),
        ("access", 0.1, ["a[3*x + 1]", "double a[100*y + x]"]),
        ("threads-per-sm", 0.05, [1024]),
        ("smem-per-sm", 0.05, ["64K"]),
        ("dynamic-smem", 0.15, [1024, 60000]),
        ("smem-per-thread", 0.15, [4, 64]),
        ("halo", 0.05, [2]),
        ("carveout", 0.1, [0, 50]),
        ("barriers", 0.1, [2, 16]),
        ("sms", 0.1, [1, 40]),
        ("cluster", 0.05, [2, 4]),
        ("grid", 0.03, [5000]),
        *[(name, 0.08, ["on"]) for name in ["textbook", "pow2", "square", "cooperative"]],
        *[(name, 0.04, ["on"]) for name in ["exact", "any-block"]],
    ]:
        if draw.random() < chance:
            question[name] = draw.choice(values)
    return question


class PageTest(CommandTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def setUp(self):
        super().setUp()
        self.browser.resize(1280, 900)
        self.browser.open("gpu=a100&regs=34&block=256&size=1e6")

    def tearDown(self):
        self.assertEqual(self.browser.take_faults(), [])

    def shown(self):
        script = f"{json.dumps(SHOWN)}.map(id => document.getElementById(id).textContent)"
        return dict(zip(SHOWN, self.browser.evaluate(script)))

    def texts(self, selector):
        if "plot" in selector:
            self.browser.evaluate("new Promise(done => setTimeout(done, REST_MS))")
        return self.browser.evaluate(f"all({json.dumps(selector)}).map(item => item.textContent)")

    def choose(self, menu, value):
        self.browser.evaluate(
            f"{{const menu = document.getElementById('{menu}'); menu.value = {json.dumps(value)};"
            "for (const type of ['input', 'change']) "
            "menu.dispatchEvent(new Event(type, {bubbles: true}))}"
        )
        self.browser.settle()

    def follow(self, link):
        """As a click on a link to the open page does."""
        self.browser.evaluate(
            "new Promise(done => { addEventListener('hashchange', () => done(), {once: true});"
            f"location.hash = {json.dumps(link)}; }})"
        )

    def link(self):
        """The address, once it has caught up with the last edit."""
        script = "new Promise(done => setTimeout(() => done(location.hash), LINK_DELAY_MS))"
        return self.browser.evaluate(script)[1:]

    def assert_agrees(self, options=None):
        """With the command line that the page shows, or with `options`."""
        shown = self.shown()
        self.assertEqual(shown["problem"], "")
        command = shlex.split(shown["command"])[1:]
        reply = json.loads(run(*options or command, "--json", "--explain", cwd=self.folder).stdout)
        self.assertEqual(shown["output"], run(*command, cwd=self.folder).stdout)
        self.assertEqual(self.texts("#steps span"), [s["working"] for s in reply.get("steps", [])])
        self.assertEqual(bool(shown["error"]), "error" in reply)
        self.assertIn(VERDICTS[reply["safety"]], shown["safety"])
        self.assertIn(reply["safety_reason"][1:], shown["safety-reason"])
        self.assertEqual(bool(shown["instead"]), bool(reply.get("instead")))
        if "error" not in reply:
            self.assertIn(shown["launch"][:24], shown["output"])
            self.assertAlmostEqual(
                float(shown["occupancy"][:-1]), 100 * reply["occupancy"], delta=0.051
            )
            self.assertEqual(int(shown["blocks-per-sm"]), reply["blocks_per_sm"])
            self.assertEqual(shown["resident-blocks"], str(reply["resident_blocks"] or "–"))
            limits = shown["limited-by"].replace(" and ", ", ").split(", ")
            self.assertEqual(limits, [LIMITS.get(name, name) for name in reply["limited_by"]])
        return shown

    def test_it_is_one_small_file(self):
        self.assertLess(PAGE.stat().st_size, 700_000)
        self.assertNotRegex(PAGE.read_text(encoding="utf-8"), r'\b(src|href)="(?!data:)')

    def test_seeded_questions_get_the_commands_answers(self):
        draw, answered = random.Random(5), 0
        for _ in range(280):
            question = random_question(draw)
            options = [f"--{k}" if v == "on" else f"--{k}={v}" for k, v in question.items()]
            self.follow(urlencode(question))
            with self.subTest(question):
                result = run(*options)
                if result.returncode == 2:
                    error = result.stderr.splitlines()[-1]  # Warnings come before it.
                    self.assertIn(error[len("lcadvise: ") + 1 :], self.shown()["problem"])
                else:
                    answered += 1
                    self.assert_agrees(options)
        self.assertIn(answered, range(200, 280))

    def test_a_saved_picture_is_the_commands(self):
        options = shlex.split(self.shown()["command"])[1:]
        for kind in ["occupancy", "sm", "waves", "edges", "memory"]:
            saved = self.browser.evaluate(f"started.then(page => page.core.plot('{kind}', 0))")
            self.assertEqual(saved, self.output("plot", *options, "--kind", kind))

    def test_selecting_a_gpu(self):
        self.choose("gpu", "t4")
        self.assertEqual(self.assert_agrees()["blocks-per-sm"], "4")
        self.assertEqual(len(self.texts(".plot svg")), 6)
        self.assertIn("T4", self.texts(".plot title")[0])
        for gpu in self.browser.evaluate("[...field('gpu').options].map(item => item.value)")[::9]:
            self.choose("gpu", gpu)
            self.assert_agrees()

    def test_sliding_by_key_and_by_mouse(self):
        self.browser.focus("regs-slider")
        for occupancy in ["75%", "100%"]:
            self.browser.press("ArrowLeft")
            self.assertEqual(self.assert_agrees()["occupancy"], occupancy)
        self.assertIn("32 registers: 100%", self.texts(".plot text"))
        self.browser.drag("smem-slider", 0.75)
        self.assertEqual(self.assert_agrees()["limited-by"], "shared memory")
        self.browser.drag("block-slider", 0.999)
        self.assertIn("--block 1024", self.assert_agrees()["command"])
        self.browser.focus("advised")
        self.browser.press(" ")
        self.assertNotIn("--block", self.assert_agrees()["command"])

    def test_the_blocks_shape_redraws_edges_and_memory_at_once(self):
        self.browser.open("gpu=a100&regs=32&block=16x16&size=76x62")
        self.browser.evaluate("byId('warps-section').scrollIntoView()")
        self.browser.focus("shape-slider")
        findings = "all('#warps-section svg > desc').map(item => item.textContent)"
        for key, block in [("ArrowRight", "8x32"), ("End", "1x256"), ("ArrowLeft", "2x128")]:
            self.browser.press(key)
            edges, memory = self.browser.evaluate(findings)
            self.assertIn(f"--block {block}", self.assert_agrees()["command"])
            reply = json.loads(
                self.output("--size", "76x62", "--block", block, "--json", "--explain")
            )
            self.assertIn(f": {reply['warps']['divergent']} divergent", edges)
            for access in reply["sectors"]:
                self.assertIn(f"{access['title']}: {access['sectors']} sectors", memory)

    def test_a_typed_access_is_drawn_and_kept_in_the_link(self):
        self.browser.paste("access", "a[<b>]")
        self.assertIn("<b>", self.texts("#access-message")[0])
        self.assertEqual(self.texts("b"), [])
        self.browser.paste("access", "a[2*x + 1]")
        self.browser.open(self.link())
        self.assert_agrees()
        self.assertIn("a[2*x + 1]: 8 sectors", self.texts("[data-plot=memory] desc")[0])

    def test_pasted_ptx_gets_a_verdict_and_its_own_accesses(self):
        self.browser.open("gpu=h100&regs=32&block=32x8&size=4000x4000")
        self.assertEqual(self.assert_agrees()["safety"], "Code not read.")
        unknown = TRANSPOSE.replace("%tid.y", "%smid")
        for ptx, verdict in [(unknown, "Not proved safe"), (TRANSPOSE, "Proved safe")]:
            (self.folder / "kernel.ptx").write_text(ptx)
            self.browser.paste("log", ptx)
            shown = self.assert_agrees()
            self.assertIn(verdict, shown["safety"])
            self.assertEqual("times as fast" in shown["instead"], ptx == TRANSPOSE)
        drawn = self.texts("[data-plot=memory] desc")[0]
        self.assertIn("Store 4 bytes at [4000*x + y]: 32 sectors", drawn)
        self.browser.open(self.link())
        self.assertEqual(self.shown(), shown)
        self.browser.paste("log", TRANSPOSE[: len(TRANSPOSE) // 2])
        self.assertNotIn("Proved", self.shown()["safety"])

    def test_a_gpu_is_invented_from_the_menu(self):
        self.choose("gpu", "")
        self.assertIn("lcadvise --threads-per-sm 1536 --max", self.assert_agrees()["command"])
        self.browser.paste("max-blocks-per-sm", "2")
        self.browser.open(self.link())
        shown = self.assert_agrees()
        self.assertEqual((shown["answer-title"], shown["blocks-per-sm"]), ("Invented GPU", "2"))
        self.choose("gpu", "t4")
        self.assertNotIn("-per-sm", self.assert_agrees()["command"])

    def test_the_command_writes_this_page(self):
        self.output("page", "-o", self.folder / "class.html")
        self.assertEqual((self.folder / "class.html").read_bytes(), PAGE.read_bytes())

    def test_pastes_and_a_reload_from_the_url(self):
        (self.folder / "device.txt").write_text(DUMP)
        (self.folder / "build.log").write_text(LOG)
        self.browser.paste("dump", DUMP)
        self.assertEqual(self.assert_agrees()["resident-blocks"], "30")
        self.choose("index", "1")
        self.browser.paste("log", LOG)
        self.assertIn("40 registers, 4224 bytes", " ".join(self.assert_agrees()["output"].split()))
        self.assertEqual(self.texts("#kernel option")[1], "scale<float>(float*)")
        self.choose("kernel", "_Z5scaleIfEvPT_")
        self.browser.focus("regs-slider")
        self.browser.press("ArrowRight")
        before = self.assert_agrees()
        self.assertRegex(before["command"], "--index 1 .* _Z5scaleIfEvPT_ --regs 73")
        self.browser.open(self.link())
        self.assertEqual(self.shown(), before)

    def test_a_log_for_another_gpu_is_an_estimate_and_leaves_its_figures_behind(self):
        (self.folder / "build.log").write_text(LOG)
        self.browser.paste("log", LOG)
        self.choose("gpu", "t4")
        self.assert_agrees()
        self.assertIn("sm_86", self.texts("#notes")[0])
        self.browser.evaluate("all('[data-clears=log]')[0].click()")
        self.browser.settle()
        self.assertIn("--gpu t4 --regs 40 --smem 4224", self.assert_agrees()["command"])

    def test_a_kernel_that_was_built_twice_says_so(self):
        self.browser.paste("log", LOG + LOG.replace("Used 40", "Used 48"))
        self.assertIn("int), the first of 2 builds, on NVIDIA A100", self.shown()["answer-title"])

    def test_a_long_log_leaves_its_figures_in_the_link(self):
        self.browser.paste("log", "a line of other output " * 4000 + "\n" + LOG)
        state = parse_qs(self.link())
        self.assertEqual((state["regs"], state["smem"], "log" in state), (["40"], ["4224"], False))
        self.assertIn("too long for a link", self.shown()["notice"])

    def test_an_invented_gpu_and_its_name_stay_text(self):
        self.device_file(dict(TOY, sm_count=2), "device.txt")
        self.browser.paste("dump", json.dumps(dict(TOY, sm_count=2)))
        self.assertIn("--textbook", self.shown()["problem"])
        self.browser.focus("textbook")
        self.browser.press(" ")
        for block, held in [("128", "4"), ("256", "4"), ("512", "3"), ("1024", "1")]:
            self.browser.paste("block", block)
            self.assertEqual(self.assert_agrees()["blocks-per-sm"], held)
        self.assertEqual(self.shown()["answer-title"], TOY["name"])
        self.assertEqual(self.texts("#index option"), [TOY["name"]])
        self.assertIn(TOY["name"], self.texts("[data-plot=compare] text"))
        self.assertEqual(self.texts("b"), [])

    def test_bad_input_gets_a_message_and_the_page_goes_on(self):
        for kind in ["dump", "log"]:
            for text in ["<b>hello</b>", "{", "\x00\x1b[", "Used 32", "\U0001f600" * 5000]:
                self.browser.paste(kind, text)
                self.assertRegex(self.assert_agrees()[f"{kind}-message"], r"\w+ \w+")
        self.browser.paste("regs", "3x")
        self.assertIn("3x", self.shown()["problem"])
        self.browser.paste("regs", "64")
        self.assertEqual(self.assert_agrees()["occupancy"], "50%")
        self.assertEqual(self.texts("b"), [])

    def test_a_bad_url_gets_a_message_and_the_page_goes_on(self):
        for link in [
            "gpu=<b>&regs=-1",
            "%E0%A4%",
            "__proto__=1",
            "index=7",
            "kernel=k",
            "mapping=x",
        ]:
            with self.subTest(link):
                self.browser.open(link)
                self.assertIn("Left out of the link", self.assert_agrees()["notice"])
                self.browser.paste("block", "128")
                self.assertEqual(self.assert_agrees()["notice"], "")
                self.assertEqual(self.texts("b"), [])
        self.browser.open("dump=nonsense&gpu=RTX+4090")
        self.assertIn("--gpu rtx4090", self.assert_agrees()["command"])
        self.assertNotEqual(self.shown()["dump-message"], "")

    def test_each_example_has_an_answer(self):
        for link in self.browser.evaluate("[...field('examples').options].map(o => o.value)")[1:]:
            self.follow(link)
            self.assertEqual(self.assert_agrees()["notice"], "")

    def test_every_control_has_a_name_and_is_reached_by_tab(self):
        self.browser.evaluate(
            "all('details').forEach(fold => fold.open = true);"
            "window.unreached = new Set(all('input, select, textarea, button, summary')"
            ".filter(control => control.checkVisibility()));"
            "addEventListener('focusin', ({target}) => unreached.delete(target))"
        )
        for _ in range(self.browser.evaluate("unreached.size") + 3):
            self.browser.press("Tab")
        self.assertEqual(self.browser.evaluate("[...unreached].map(item => item.outerHTML)"), [])
        roles = {"textbox", "combobox", "slider", "checkbox", "button", "image"}
        for node in self.browser.call("Accessibility.getFullAXTree")["nodes"]:
            if node.get("role", {}).get("value") in roles:
                self.assertTrue(node["name"]["value"], node)

    def test_a_phone_needs_no_sideways_scrolling_and_shrinks_no_picture(self):
        self.browser.resize(320, 640, dark=True)
        self.browser.open(urlencode({"dump": DUMP.replace("Toy", "W" * 90), "size": "1e6"}))
        self.browser.evaluate("all('details').forEach(fold => fold.open = true)")
        self.browser.settle()
        self.assertEqual(self.browser.evaluate("document.documentElement.scrollWidth"), 320)
        scales = "all('.plot svg').map(svg => svg.clientWidth / svg.viewBox.baseVal.width)"
        self.assertEqual([round(scale, 1) for scale in self.browser.evaluate(scales)], [1] * 6)
        self.assertEqual(self.browser.evaluate("getComputedStyle(form).colorScheme"), "dark")


if __name__ == "__main__":
    unittest.main()
