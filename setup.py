"""Builds zset._zset with libzset compiled in, so that the package needs nothing installed."""

import re
from glob import glob
from pathlib import Path

from setuptools import Extension, setup

header = Path("libzset/include/zset.h").read_text(encoding="utf-8")
[version] = re.findall(r'#define ZSET_VERSION "(.*)"', header)

setup(
    version=version,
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
