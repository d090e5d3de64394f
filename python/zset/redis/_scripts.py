"""Lua scripts, put together from the modules in lua/."""

from __future__ import annotations

import enum
import functools
import hashlib
import re
from importlib.resources import files

_REQUIRE = re.compile(r'require\("(\w+)"\)')


class Access(enum.Enum):
    """What a script may do, as its first line tells the server."""

    READ = "#!lua flags=no-writes"  # so it suits a read-only user, and a server that pauses writes
    ADD = "#!lua"  # a server that is out of memory refuses it before it starts
    REMOVE = "#!lua flags=allow-oom"


@functools.cache
def _source(name: str) -> str:
    return (files("zset.redis") / "lua" / f"{name}.lua").read_text(encoding="utf-8")


def _link(main: str, aliases: dict[str, str]) -> str:
    """Redis has no `require`, so each module goes ahead of the first one that names it."""
    modules: dict[str, str] = {}

    def variable_for(found: re.Match[str]) -> str:
        name = aliases.get(found[1], found[1])
        if name not in modules:
            body = _REQUIRE.sub(variable_for, _source(name))
            modules[name] = f"local {name}_module = (function()\n{body}end)()\n"
        return f"{name}_module"

    body = _REQUIRE.sub(variable_for, _source(main))
    return "".join(modules.values()) + body


class Script:
    """The file lua/`name`.lua. `aliases` say which module a name in `require` stands for."""

    def __init__(self, name: str, access: Access, **aliases: str) -> None:
        self.is_read = access is Access.READ
        self.text = f"{access.value}\n{_link(name, aliases)}".encode()
        digest = hashlib.sha1(self.text, usedforsecurity=False).hexdigest().encode()
        self.by_digest = b"EVALSHA_RO" if self.is_read else b"EVALSHA", digest
        self.by_text = b"EVAL_RO" if self.is_read else b"EVAL", self.text
