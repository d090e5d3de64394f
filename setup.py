"""Builds zset._zset with libzset compiled in, so that the package needs nothing installed."""

import re
import subprocess
import sys
import sysconfig
from glob import glob
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ZIG_TARGETS = {"win-amd64": "x86_64", "win-arm64": "aarch64", "win32": "x86"}


class BuildWithZig(build_ext):
    """MSVC lacks GCC's extensions, so on Windows the compiler is the build requirement ziglang."""

    def build_extension(self, ext: Extension) -> None:
        output = Path(self.get_ext_fullpath(ext.name))
        output.parent.mkdir(parents=True, exist_ok=True)
        is_free_threaded = sysconfig.get_config_var("Py_GIL_DISABLED")
        python = f"python{sys.version_info.major}{sys.version_info.minor}"
        command = [
            *(sys.executable, "-m", "ziglang", "cc", "-shared", "-s"),
            *("-target", f"{ZIG_TARGETS[self.plat_name]}-windows-gnu"),
            *(f"-I{folder}" for folder in [*ext.include_dirs, *self.include_dirs]),
            *(f"-D{name}={value}" for name, value in ext.define_macros),
            # Older versions of pyconfig.h work this out only for MSVC.
            *(["-DMS_WIN64="] if self.plat_name != "win32" else []),
            *(["-DPy_GIL_DISABLED=1"] if is_free_threaded else []),
            *("-DNDEBUG", *ext.extra_compile_args, *ext.sources),
            Path(sys.base_exec_prefix, "libs", f"{python}{'t' if is_free_threaded else ''}.lib"),
            f"-Wl,--out-implib,{Path(self.build_temp, 'unused.lib')}",
            *("-o", output),
        ]
        Path(self.build_temp).mkdir(parents=True, exist_ok=True)
        subprocess.run(command, check=True)


header = Path("libzset/include/zset.h").read_text(encoding="utf-8")
[version] = re.findall(r'#define ZSET_VERSION "(.*)"', header)

setup(
    version=version,
    cmdclass={"build_ext": BuildWithZig} if sys.platform == "win32" else {},
    ext_modules=[
        Extension(
            "zset._zset",
            sources=["libzset/zset.c", *sorted(glob("bindings/python/*.c"))],
            depends=sorted(glob("libzset/**/*.[ch]", recursive=True) + glob("bindings/python/*.h")),
            include_dirs=["libzset/include"],
            define_macros=[("ZSET_API", "")],
            extra_compile_args=["-O3", "-fvisibility=hidden", "-fno-plt", "-pthread"],
            extra_link_args=["-pthread"],
            libraries=["m"],
        )
    ],
)
