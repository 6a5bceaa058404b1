"""lcadvise check --sarif. If SARIF_SCHEMA names the schema, every report is validated against it."""

import json
import os
import pathlib
import shutil
import tempfile
import unittest
import urllib.parse

from harness import ROOT, CommandTest, ptxas, run

BINARIES = ROOT / "tests/data/binaries"
SCHEMA = os.environ.get("SARIF_SCHEMA")
PTX = """.version 8.0
.target sm_80
.address_size 64
.visible .entry tiled() .reqntid 32
{{
    .loc 2 41 0
    ret;
}}
.file 1 "other.cu"
.file 2 "{}"
"""
PROFILE = """  {} (1, 1, 1)x(32, 1, 1), Context 1, Stream 7, Device 0, CC 8.0
    Registers Per Thread             register/thread  32
    Dynamic Shared Memory Per Block       byte/block   0
    Static Shared Memory Per Block        byte/block   0
"""


def place(result):
    (location,) = result["locations"]
    physical = location.get("physicalLocation", {})
    return physical.get("artifactLocation"), physical.get("region", {}).get("startLine")


class Sarif(CommandTest):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def sarif(self, arguments, status, **options):
        self.printed = self.text(f"check {arguments} --sarif out.sarif", status, **options)
        report = json.loads(pathlib.Path("out.sarif").read_text(encoding="utf-8"))
        if SCHEMA:
            import jsonschema

            schema = json.loads(pathlib.Path(SCHEMA).read_text(encoding="utf-8"))
            jsonschema.validate(report, schema, format_checker=jsonschema.FormatChecker())
        self.assertEqual(report["version"], "2.1.0")
        (only,) = report["runs"]
        rules = [rule["id"] for rule in only["tool"]["driver"]["rules"]]
        self.assertCountEqual(rules, {result["ruleId"] for result in only.get("results", [])})
        return only

    def test_a_pass_has_no_results(self):
        passed = self.sarif("--from - --no-spills", 0, input=ptxas("k"))
        self.assertEqual(passed["results"], [])
        self.assertEqual(passed["invocations"], [{"executionSuccessful": True}])
        self.assertIn("Passed", self.printed)

    def test_a_cubin_gives_each_kernels_file_and_line(self):
        cubin = BINARIES / "cubin/13.0-staged.cubin"
        results = self.sarif(f"--from {cubin} --block 32 --min-occupancy 100", 1)["results"]
        lines = {
            result["locations"][0]["logicalLocations"][0]["decoratedName"]: place(result)
            for result in results
            if result["level"] == "error"
        }
        source = {"uri": "file:///src/app/staged.cu"}
        self.assertEqual(lines, {"plain": (source, 2), "staged": (source, 7)})

    def test_a_source_is_named_from_the_working_folder(self):
        for path in (f"{os.getcwd()}/build/.././src/größe #1.cu", "src//größe #1.cu"):
            pathlib.Path("tiled.ptx").write_text(PTX.format(path), encoding="utf-8")
            report = self.sarif("--from tiled.ptx --min-occupancy 100", 1)
            file, line = place(report["results"][0])
            self.assertEqual((file["uri"], line), (urllib.parse.quote("src/größe #1.cu"), 41))
            root = report["originalUriBaseIds"][file["uriBaseId"]]["uri"]
            self.assertEqual(root, pathlib.Path.cwd().as_uri() + "/")

    def test_with_no_lines_a_finding_is_at_its_input(self):
        shutil.copy(BINARIES / "cubin/13.0-sm_90.cubin", "my app")
        file, line = place(self.sarif("--from 'my app' --no-spills", 1)["results"][0])
        self.assertEqual((file["uri"], line), ("my%20app", None))
        (piped,) = self.sarif("--from - --no-spills", 1, input=ptxas("k", spills=8))["results"]
        self.assertEqual(place(piped), (None, None))

    def test_waived_and_removed_kernels(self):
        path = pathlib.Path("kernels.json")
        self.text(f"check --from - --baseline {path} --update", input=ptxas("k") + ptxas("old"))
        waiver = {"kernel": "k", "allow": ["spills"]}
        path.write_text(json.dumps({**json.loads(path.read_text()), "waivers": [waiver]}))
        report = self.sarif(f"--from - --baseline {path}", 0, input=ptxas("k", spills=8))
        waived, removed = report["results"]
        self.assertEqual((waived["level"], len(waived["suppressions"])), ("note", 1))
        self.assertEqual(
            (removed["ruleId"], place(removed)[0]["uri"]), ("removed_kernel", path.name)
        )

    def test_a_name_stays_text(self):
        for name, shown in [
            ('<b>"\\{0}', '<b>"\\{{0}}'),
            ("[see](https://a)", "\\[see\\](https://a)"),
        ]:
            report = self.sarif("--from - --min-occupancy 100", 1, input=PROFILE.format(name))
            (result,) = report["results"]
            self.assertEqual(list(result["message"]), ["text"])
            self.assertTrue(result["message"]["text"].startswith(shown), result)
            self.assertEqual(result["locations"][0]["logicalLocations"][0]["decoratedName"], name)

    def test_a_run_that_fails_replaces_the_last_report(self):
        self.sarif("--from - --no-spills", 0, input=ptxas("k"))
        failed = self.sarif("--from - --no-spills", 2, input="ptxas fatal   : Unresolved extern\n")
        (invocation,) = failed["invocations"]
        self.assertFalse(invocation["executionSuccessful"])
        self.assertIn("Unresolved", invocation["toolExecutionNotifications"][0]["message"]["text"])
        self.assertNotIn("results", failed)

    def test_where_it_is_written(self):
        log = pathlib.Path("build.log")
        log.write_text(ptxas("k"))
        self.assertIn("runs", json.loads(self.text(f"check --from {log} --sarif -")))
        self.refused(f"check --from {log} --sarif - --json", "standard output")
        self.refused(f"check --from {log} --sarif ./{log}", "overwrite")
        self.refused(f"check --from {log} --baseline new --update --sarif new", "overwrite")
        self.assertEqual(log.read_text(), ptxas("k"))
        self.assertEqual(run(f"check --from {log} --sarif absent/out.sarif").returncode, 2)


if __name__ == "__main__":
    unittest.main()
