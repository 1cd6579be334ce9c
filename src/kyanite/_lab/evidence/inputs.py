"""Hashes of what results depend on. They ignore comments, layout, and where a file lies."""

from __future__ import annotations

import ast
import hashlib
import io
import re
import tokenize
from collections.abc import Callable, Iterable, Iterator
from functools import cache as once
from pathlib import Path

from kyanite._build import cores, manifest, models, rtl_cache
from kyanite._build.paths import SOURCE_ROOT
from kyanite._spec.boards import ATTACHMENT
from kyanite._spec.profiles import PROFILES, Profile

_PACKAGE = Path(__file__).resolve().parents[2]
# A string stays whole, and so does a comment that instructs a synthesis tool.
_C_LIKE = re.compile(
    r'(?P<kept>"(?:\\.|[^"\\\n])*"|//[ \t]*(?:synthesis|synopsys) (?:translate|full_c|parallel_c).*'
    r"|/\*[ \t]*(?:synthesis|synopsys) .*?\*/)|//.*|/\*(?s:.*?)\*/"
)


def of_texts(files: Iterable[tuple[str, str]]) -> str:
    """One hash for files, each given as its name and its text, in any order."""
    return _digest(sorted(_digest(_code(name, text).split()) for name, text in files))


@once
def files(*patterns: str, but: tuple[str, ...] = ()) -> str:
    """Of the files that match, `but` those so named. Every pattern must, so a move is noticed."""
    found = {pattern: list(_glob(pattern)) for pattern in patterns}
    if lost := [pattern for pattern, paths in found.items() if not paths]:
        raise FileNotFoundError(f"a result depends on {', '.join(lost)}, which is not there")
    paths = {path for group in found.values() for path in group if path.name not in but}
    return of_texts((path.name, path.read_text(encoding="utf-8")) for path in paths)


@once
def rtl(*builds: str | Profile) -> str:
    """Of the RTL and the microcode of profiles, named or derived."""
    return _digest(map(_rtl, builds))


@once
def board_rtl(profile: str) -> str:
    """Of the same with the front end that a board has."""
    row = PROFILES[profile]
    return _kept([row, ATTACHMENT], lambda: manifest.sources(row, attachment=ATTACHMENT))


def _rtl(build: str | Profile) -> str:
    return _kept(
        build, lambda: cores.rtl(build) if isinstance(build, str) else models.profile_rtl(build)
    )


def _kept(build: object, sources: Callable[[], dict[str, str]]) -> str:
    key = [build, Path(__file__).read_text(encoding="utf-8")]
    return rtl_cache.kept(key, lambda: {"hash": of_texts(sources().items())})["hash"]


def _glob(pattern: str) -> Iterator[Path]:
    """`kyanite/` stands for the package, wherever that is installed."""
    root = _PACKAGE.parent if pattern.startswith("kyanite/") else SOURCE_ROOT
    found = (path for path in root.glob(pattern) if path.is_file())
    return (path for path in found if path.suffix != ".pyc" and not path.name.startswith("."))


def _code(name: str, text: str) -> str:
    if name.endswith(".py"):
        return _python_code(text)
    if name.endswith(".toml"):
        return re.sub(r"(?m)^\s*#.*", "", text)
    return _C_LIKE.sub(lambda match: match["kept"] or " ", text)


def _python_code(text: str) -> str:
    """Without comments, docstrings and imports. A dump of the tree would differ between Pythons."""
    lines = text.split("\n")
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type == tokenize.COMMENT:
            row, column = token.start
            lines[row - 1] = lines[row - 1][:column]
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import | ast.ImportFrom) or (
            isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str)
        ):
            for row in range(node.lineno, (node.end_lineno or node.lineno) + 1):
                lines[row - 1] = ""
    # Indentation has meaning, so it is spelled out.
    return "\n".join(f"{len(line) - len(line.lstrip())} {line}" for line in lines if line.strip())


def _digest(parts: Iterable[str]) -> str:
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:16]
