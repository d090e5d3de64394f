"""Stands in for the package ziglang under wine, where zig.exe starts but cannot lock its cache.
It gives the same arguments to the same version of zig for Linux, which is $LINUX_ZIG."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def on_linux(text):
    drives = os.environ["WINEPREFIX"] + "/dosdevices"
    text = re.sub(r"([A-Za-z]):[\\/]", lambda drive: f"{drives}/{drive[1].lower()}:/", str(text))
    return text.replace("\\", "/")


# wine starts a Linux program, but cannot wait for it.
with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
    folder = Path(name)
    command = shlex.join([os.environ["LINUX_ZIG"], *map(on_linux, sys.argv[1:])])
    here, there = (shlex.quote(on_linux(each)) for each in (Path.cwd(), folder))
    script = f"cd {here} && {command} >{there}/log 2>&1; echo $? >{there}/new\n"
    script += f"mv {there}/new {there}/end\n"
    (folder / "script").write_bytes(script.encode())
    subprocess.run(["start.exe", "/unix", "/bin/sh", on_linux(folder / "script")], check=True)
    while not (folder / "end").exists():
        time.sleep(0.2)
    print((folder / "log").read_text("utf-8"))
    sys.exit(int((folder / "end").read_text()))
