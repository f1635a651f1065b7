"""Compiles kernels with the Triton that this interpreter imports, one request at a time.

Requests and replies are JSON, framed as harness/process/Frame.h says. Triton.cpp is the other end.
"""

import json
import os
import shutil
import socket
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

PARENT_SOCKET = 3
HEADER_SIZE = 10
ASSEMBLY_STAGES = ("ptx", "amdgcn")

Message = dict[str, Any]
Stage = Callable[[Any, Message], Any]


class Assembled(BaseException):
    """Ends a compilation before the stage that makes a binary."""


def watched(name: str, stage: Stage, reply: Message) -> Stage:
    def run(module: Any, metadata: Message) -> Any:
        reply["stage"] = name
        # If the process dies, this is all that says where.
        print(f"lanecheck stage: {name}", file=sys.stderr, flush=True)
        made = stage(module, metadata)
        if name in ASSEMBLY_STAGES:
            reply.update(assembly=made, shared=metadata["shared"])
            raise Assembled
        if reply["keeps_stages"]:
            reply["stages"].append({"stage": name, "text": str(made)})
        return made

    return run


def compile_kernel(request: Message, folder: Path) -> Message:
    from triton.backends.compiler import GPUTarget
    from triton.compiler import compiler

    reply: Message = {"stage": "source", "stages": [], "keeps_stages": request["keeps_stages"]}
    target = GPUTarget(request["backend"], request["arch"], request["wave_size"])
    backend = type(compiler.make_backend(target))
    add_stages = backend.add_stages

    def add_watched_stages(self: Any, stages: dict[str, Stage], *rest: Any) -> None:
        add_stages(self, stages, *rest)
        stages.update({name: watched(name, stage, reply) for name, stage in stages.items()})

    source = folder / f"case.{request['extension']}"
    source.write_text(request["source"])
    os.environ["TRITON_CACHE_DIR"] = str(folder)
    backend.add_stages = add_watched_stages
    try:
        compiler.compile(str(source), target, {"num_warps": request["warps"]})
    except Assembled:
        pass
    except Exception as error:
        reply["error"] = f"{type(error).__name__}: {error}"
    finally:
        backend.add_stages = add_stages
    return reply


def main() -> None:
    # Triton asks ptxas for the version of PTX, and not every package of it has one where it looks.
    folders = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
    if ptxas := shutil.which("ptxas", path=folders):
        os.environ.setdefault("TRITON_PTXAS_PATH", ptxas)
        os.environ.setdefault("TRITON_PTXAS_BLACKWELL_PATH", ptxas)
    os.environ["TRITON_DISABLE_LINE_INFO"] = "1"

    with socket.socket(fileno=PARENT_SOCKET).makefile("rwb") as parent:
        while header := parent.read(HEADER_SIZE):
            request = json.loads(parent.read(int(header)))
            with tempfile.TemporaryDirectory(prefix="lanecheck") as folder:
                reply = json.dumps(compile_kernel(request, Path(folder))).encode()
            parent.write(str(len(reply)).zfill(HEADER_SIZE).encode() + reply)
            parent.flush()


if __name__ == "__main__":
    main()
