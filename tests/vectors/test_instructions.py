"""Generated code compiles to whole-register instructions for CPUs that may not be this one."""

import os
import platform
import re
import shutil
import subprocess
import unittest

# Morse, and a call to the C library.
ENERGY = "exp(2 - 2 * r) * (exp(2 - 2 * r) - 2) + log(r)"
FLAGS = ["-std=gnu11", "-O2", "-fno-math-errno", "-fno-trapping-math", "-ffp-contract=fast"]
SHAPES = [("mixed", "clusters"), ("mixed", "list"), ("double", "clusters"), ("double", "list")]


def assembly(compiler: list[str], bits: int, precision: str, strategy: str) -> str:
    """The function that holds the loop over pairs."""
    command = [os.environ["PAIRLOOP_TEST_CLI"], "explain", "--energy", ENERGY, "--cutoff", "2.5"]
    explained = subprocess.check_output(
        [*command, "--precision", precision, "--strategy", strategy],
        env={**os.environ, "PAIRLOOP_VECTOR_BITS": str(bits)},
        text=True,
    )
    text = subprocess.check_output(
        [*compiler, *FLAGS, "-Wno-psabi", "-S", "-o", "-", "-x", "c", "-"],
        input=explained[explained.index("/* Generated") :],
        text=True,
    )
    return text[text.index("\ncompute:") :].split(".size")[0]


class Instructions(unittest.TestCase):
    def need(self, compiler: str) -> None:
        if not shutil.which(compiler):
            self.skipTest(f"{compiler} is not installed")

    def check_avx512(self, compiler: str) -> None:
        self.need(compiler)
        if platform.machine() != "x86_64":
            self.skipTest("the compilers are not for x86-64")
        for precision, strategy in SHAPES:
            with self.subTest(precision=precision, strategy=strategy):
                code = assembly([compiler, "-march=skylake-avx512"], 512, precision, strategy)
                for operation in "sqrt", "div", "cmp":
                    forms = re.findall(rf"\tv{operation}\w*[ps][sd]\t.*", code)
                    self.assertTrue(forms, operation)
                    self.assertEqual([form for form in forms if "zmm" not in form], [])
                self.assertRegex(code, r"\{%k\d\}")
                self.assertIn("_ZGVeN16v_logf" if precision == "mixed" else "_ZGVeN8v_log", code)
                if strategy == "clusters":
                    self.assertRegex(code, r"vbroadcastf(32|64)x4\t\S*\(")

    def check_neon(self, compiler: list[str]) -> None:
        self.need(compiler[0])
        for precision, strategy in SHAPES:
            with self.subTest(precision=precision, strategy=strategy):
                code = assembly(compiler, 128, precision, strategy)
                for operation in "fsqrt", "fdiv", "fcm":
                    registers = re.findall(rf"\t{operation}\w*\t(\w)", code)
                    self.assertEqual(set(registers), {"v"}, operation)

    def test_avx512_with_gcc(self) -> None:
        self.check_avx512("gcc")

    def test_avx512_with_clang(self) -> None:
        self.check_avx512("clang")

    def test_neon_with_gcc(self) -> None:
        self.check_neon(["aarch64-linux-gnu-gcc"])

    def test_neon_with_clang(self) -> None:
        self.check_neon(["clang", "--target=aarch64-linux-gnu"])


if __name__ == "__main__":
    unittest.main(verbosity=2)
