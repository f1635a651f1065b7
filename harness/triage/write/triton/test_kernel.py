"""Runs the kernel beside this file on a GPU, with the input on which its code is wrong.

launch.json has the arguments as bytes, and each result that the kernel's IR leaves no choice in.
"""

import json
from pathlib import Path

import torch
import triton

HERE = Path(__file__).parent


def test_kernel() -> None:
    launch = json.loads((HERE / "launch.json").read_text())
    arguments = {
        argument["name"]: argument["value"]
        if "value" in argument
        else torch.tensor(list(bytes.fromhex(argument["bytes"])), dtype=torch.uint8, device="cuda")
        for argument in launch["arguments"]
    }
    kernel = triton.compile(str(HERE / launch["file"]), options={"num_warps": launch["warps"]})
    kernel[(1, 1, 1)](*arguments.values())

    expected, found = {}, {}
    for result in launch["results"]:
        start, right = result["offset"], bytes.fromhex(result["bytes"])
        got = bytes(arguments[result["argument"]][start : start + len(right)].tolist())
        expected[result["name"]] = hex(int.from_bytes(right, "little"))
        found[result["name"]] = hex(int.from_bytes(got, "little"))
    assert found == expected
