"""Compiles the kernel beside this file, and fails while its fault is there.

It needs only Triton, and no GPU. launch.json says how the kernel is compiled.
"""

import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import triton
from triton.backends.compiler import GPUTarget

HERE = Path(__file__).parent


def instructions_in(assembly: str) -> list[str]:
    return [" ".join(line.split()) for line in re.findall(r"(?m)^\s+[a-z@].*$", assembly)]


def main() -> None:
    launch = json.loads((HERE / "launch.json").read_text())
    folders = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
    if ptxas := shutil.which("ptxas", path=folders):
        os.environ.setdefault("TRITON_PTXAS_PATH", ptxas)
        os.environ.setdefault("TRITON_PTXAS_BLACKWELL_PATH", ptxas)
    os.environ["TRITON_DISABLE_LINE_INFO"] = "1"
    target = GPUTarget(launch["backend"], launch["arch"], launch["wave_size"])
    with tempfile.TemporaryDirectory() as cache:
        os.environ["TRITON_CACHE_DIR"] = cache
        kernel = triton.compile(str(HERE / launch["file"]), target, {"num_warps": launch["warps"]})
    assembly = kernel.asm["ptx" if launch["backend"] == "cuda" else "amdgcn"]

    wrong = HERE / "assembly.s"
    if wrong.exists() and instructions_in(assembly) == instructions_in(wrong.read_text()):
        sys.exit("Triton still makes the instructions of assembly.s, which are wrong.")
    print("It compiles, and not to the code that was wrong. To judge the new code:")
    print(f"lanecheck check case.mlir --triton {sys.executable}")


if __name__ == "__main__":
    main()
