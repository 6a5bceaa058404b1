"""PTX that no compiler here writes: newer directives, and the corners of the language."""

import unittest

from asking import ask

KERNEL = """
.version 9.4
.target sm_90
.address_size 64
{before}
.visible .entry k(.param .u64 in, .param .u64 out, .param .u32 w) {directives}
{{
    .reg .pred %p<3>; .reg .b16 %h<3>; .reg .b32 %r<9>; .reg .b64 %rd<3>;
    ld.param.u64 %rd1, [out]; ld.param.u32 %r4, [w];
    mov.u32 %r1, %tid.x; mov.u32 %r2, %ntid.x; mov.u32 %r3, %ctaid.x;
    mad.lo.s32 %r5, %r2, %r3, %r1;
    mad.wide.s32 %rd2, %r5, 4, %rd1;
    setp.lt.s32 %p1, %r5, %r4;
    {body}
    ret;
}}
{after}
"""
STORE = "@%p1 st.global.u32 [%rd2], %r5;"


def answer(body, question="1000 1 1 3", before="", directives="", after=""):
    ptx = KERNEL.format(body=body, before=before, directives=directives, after=after)
    return ask(ptx, f"k {question}\n")[0]


def launches(size, *pairs):
    return f"{size} 1 1 3" + "".join(f" {grid} 1 1 {block} 1 1" for grid, block in pairs)


class Directives(unittest.TestCase):
    def test_an_intermediate_location_hides_no_instruction(self):
        body = ".loc 1 7 3\n.loc_intermediate 2 42 5\n"
        self.assertEqual(answer(body + STORE).verdict, "bounded<1000")
        self.assertEqual(answer(body + "add.s32 %r5, %r5, %r1;" + STORE).verdict, "unproved")

    def test_a_kernel_may_name_its_language(self):
        for directives in ('.language "cuda c++"', '.language "PTX", 10 .maxntid 256'):
            self.assertEqual(answer(STORE, directives=directives).verdict, "bounded<1000")

    def test_intermediate_source_is_not_read_as_ptx(self):
        section = """.nv_intermediate_source_section { .code_block {
            .ir_name: "tile ir"
            .sourceFileName: 2
            .source_begin
            { { /* .entry k( "
            .source_end
            } }"""
        self.assertEqual(answer(STORE, before=section, after=section).verdict, "bounded<1000")


class Unknowns(unittest.TestCase):
    def test_what_is_not_known_is_named(self):
        for body, name in (
            ("frobnicate.b32 %r6, %r5;", "frobnicate.b32"),
            ("mov.u32 %r6, %clusterid.x;", "%clusterid.x"),
            ("red.cta.global.add.u32 [%rd2], 1;", "red.cta.global.add.u32"),
            (".surprise 3;", ".surprise"),
            ("call elsewhere;", "elsewhere"),
            ("bra nowhere;", "jump"),
        ):
            found = answer(body + STORE)
            self.assertEqual(found.verdict, "unproved")
            self.assertIn(name, found.reason)

    def test_two_unknown_values_do_not_cancel(self):
        callee = """.func (.param .b32 result) gap(.param .b8 pair[4]) { .reg .b32 a, b;
            ld.param.u16 a, [pair]; ld.param.u16 b, [pair+2]; sub.s32 a, a, b;
            st.param.b32 [result], a; }"""
        body = """{ .param .b8 given[4]; .param .b32 got; st.param.b32 [given], %r1;
            call (got), gap, (given); ld.param.b32 %r5, [got]; }"""
        self.assertEqual(answer(body + STORE, before=callee).verdict, "unproved")

    def test_code_too_long_to_read_is_unproved(self):
        self.assertIn("too long", answer("add.s32 %r6, %r5, 1;\n" * 300_000 + STORE).reason)


class Launches(unittest.TestCase):
    def test_launches_that_reach_the_bound_do_the_same_work(self):
        found = answer(STORE, launches(1000, (4, 256), (9, 128), (3, 256), (6, 128), (1, 512)))
        self.assertEqual((found.same_as, found.covering), ([0, 0, 2, 2, 4], [0, 1]))

    def test_with_no_bounds_check_only_exact_covers_do(self):
        found = answer(STORE[5:], launches(960, (3, 320), (4, 256), (10, 96)))
        self.assertEqual((found.same_as, found.covering), ([0, 1, 0], [0, 2]))

    def test_a_bound_above_the_argument_is_not_taken_for_the_size(self):
        body = "shl.b32 %r4, %r4, 1; setp.lt.s32 %p1, %r5, %r4;" + STORE
        self.assertEqual(answer(body, launches(960, (3, 320), (4, 256))).covering, [0])
        self.assertEqual(answer(body, launches(1001, (4, 256), (8, 128))).covering, [])

    def test_threads_whose_index_wraps_round_are_not_surplus(self):
        body = "cvt.u16.u32 %h1, %r5; cvt.u32.u16 %r6, %h1; setp.lt.s32 %p1, %r6, %r4;" + STORE
        found = answer(body, launches(1000, (1, 1024), (64, 1024), (65, 1024)))
        self.assertEqual(found.same_as, [0, 0, 2])
        found = answer(STORE, launches(1000, (1, 1024), (1 << 20, 1024), (1 << 22, 1024)))
        self.assertEqual((found.same_as, found.covering), ([0, 0, 2], [0, 1]))

    def test_a_negative_bound_is_a_large_one_to_an_unsigned_test(self):
        question = launches((1 << 32) - 1, (1, 256), (2, 256))
        self.assertEqual(answer(STORE, question).same_as, [0, 0])
        self.assertEqual(answer("setp.lt.u32 %p1, %r5, %r4;" + STORE, question).same_as, [0, 1])

    def test_a_24_bit_product_is_proved_for_small_grids_only(self):
        body = "mad24.lo.u32 %r5, %r3, %r2, %r1; setp.lt.s32 %p1, %r5, %r4;" + STORE
        found = answer(body, launches(1000, (4, 256), (1 << 15, 256), (1 << 25, 1)))
        self.assertEqual(found.same_as, [0, 0, 2])


if __name__ == "__main__":
    unittest.main()
