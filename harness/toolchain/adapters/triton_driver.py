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
from types import ModuleType
from typing import Any

import triton
from triton._C import libtriton
from triton.backends.compiler import GPUTarget
from triton.compiler import compiler

PARENT_SOCKET = 3
HEADER_SIZE = 10
ASSEMBLY_STAGES = ("ptx", "amdgcn")

Message = dict[str, Any]
Function = Callable[..., Any]

request: Message = {}
reply: Message = {}
make_pass_manager = libtriton.ir.pass_manager
optimize_module = libtriton.llvm.optimize_module


class Assembled(BaseException):
    """Ends a compilation before the stage that makes a binary."""


def begin(stage: str, name: str = "") -> None:
    reply["step"] = f"{stage} {name}"
    # If the process dies, this is all that says where.
    print(f"lanecheck step: {reply['step']}", file=sys.stderr, flush=True)


def keep(module: Any) -> None:
    if request["keeps_stages"]:
        reply["stages"].append({"step": reply["step"], "text": str(module)})


class PassByPass:
    """Stands in for a pass manager, and gives each pass one of its own."""

    def __init__(self, context: Any) -> None:
        self.context = context
        self.passes: list[tuple[str, Function]] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(make_pass_manager(self.context), name)

    def run(self, module: Any, *rest: Any) -> None:
        stage = reply["step"].split()[0]
        for name, add_to in self.passes:
            if name not in request["skipped_passes"]:
                begin(stage, name)
                manager = make_pass_manager(self.context)
                add_to(manager)
                manager.run(module, *rest)
                if stage == "ttgir":
                    keep(module)


def deferring(name: str, add: Function) -> Function:
    def add_later(first: Any, *rest: Any, **named: Any) -> Any:
        if not isinstance(first, PassByPass):
            return add(first, *rest, **named)
        return first.passes.append((name, lambda manager: add(manager, *rest, **named)))

    return add_later


def defer_passes_in(package: ModuleType) -> None:
    for name, member in list(vars(package).items()):
        if isinstance(member, ModuleType):
            defer_passes_in(member)
        elif name.startswith("add_"):
            setattr(package, name, deferring(name.removeprefix("add_"), member))


def watched_optimizer(module: Any, *rest: Any) -> None:
    reply["step"] = "llir to_llvmir"
    keep(module)
    begin("optimize")
    optimize_module(module, *rest)


def watched(name: str, stage: Function) -> Function:
    def run(module: Any, metadata: Message) -> Any:
        begin(name)
        made = stage(module, metadata)
        if name in ASSEMBLY_STAGES:
            reply.update(assembly=made, shared=metadata["shared"])
            raise Assembled
        if name == "ttgir":
            reply["layouts"] = str(made)
        else:
            keep(made)
        return made

    return run


def compile_kernel(folder: Path) -> None:
    begin("source")
    target = GPUTarget(request["backend"], request["arch"], request["wave_size"])
    backend = type(compiler.make_backend(target))
    add_stages = backend.add_stages

    def add_watched_stages(self: Any, stages: dict[str, Function], *rest: Any) -> None:
        add_stages(self, stages, *rest)
        stages.update({name: watched(name, stage) for name, stage in stages.items()})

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


def main() -> None:
    # Triton asks ptxas for the version of PTX, and not every package of it has one where it looks.
    folders = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
    if ptxas := shutil.which("ptxas", path=folders):
        os.environ.setdefault("TRITON_PTXAS_PATH", ptxas)
        os.environ.setdefault("TRITON_PTXAS_BLACKWELL_PATH", ptxas)
    os.environ["TRITON_DISABLE_LINE_INFO"] = "1"
    defer_passes_in(libtriton)
    libtriton.ir.pass_manager = PassByPass
    libtriton.llvm.optimize_module = watched_optimizer

    with socket.socket(fileno=PARENT_SOCKET).makefile("rwb") as parent:
        while header := parent.read(HEADER_SIZE):
            request.clear()
            request.update(json.loads(parent.read(int(header))))
            reply.clear()
            reply.update(version=triton.__version__, library=libtriton.__file__, stages=[])
            if request:
                with tempfile.TemporaryDirectory(prefix="lanecheck") as folder:
                    compile_kernel(Path(folder))
            frame = json.dumps(reply).encode()
            parent.write(str(len(frame)).zfill(HEADER_SIZE).encode() + frame)
            parent.flush()


if __name__ == "__main__":
    main()
