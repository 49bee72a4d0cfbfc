"""Adjusts a model's code so that tools work with `await`, without it, and in `asyncio.gather`.

The sandbox must know at a call whether to hand back a result or something to await. A call gives
its result, unless the code is seen to await it: then its name gets the prefix LATER.
"""

import ast
import re
import textwrap
from collections import defaultdict
from collections.abc import Collection, Iterator

LATER = "_later_"

# Run once, before a turn's first code. The sandbox's own gather has no return_exceptions.
PRELUDE = """
import asyncio, json, math, re

def _shown(value, most):
    return value if value is None else (value if isinstance(value, str) else repr(value))[:most]

async def _settled(item, return_exceptions):
    try:
        return (await item) if type(item).__name__ in ("coroutine", "Future", "Task") else item
    except Exception as error:
        if return_exceptions:
            return error
        raise

async def _gather(*items, return_exceptions=False):
    return await asyncio.gather(*[_settled(item, return_exceptions) for item in items])
"""

_FENCED = re.compile(r"(?P<fence>`{3,9}|~{3,9})(?:[\w ]*\n)?(?P<code>.*?)(?P=fence)", re.DOTALL)
_GATHER = {"asyncio.gather", "gather"}
_TAKE_AWAITABLES = _GATHER | {"asyncio.create_task", "create_task", "asyncio.run"}


def unwrap(code: str) -> str:
    """The code without a Markdown fence around it, or an indent that all its lines share."""
    code = code.replace("\r\n", "\n")
    if fenced := _FENCED.fullmatch(code.strip()):
        code = fenced["code"].rstrip()
    return textwrap.dedent(code)


def rewrite(code: str, tools: Collection[str], most_chars: int, own: set[str]) -> str:
    """Also has the last value turned into text inside the sandbox, where that has limits.

    `own` holds the names that the turn's code has defined, and gains this code's. Calls to them
    are left alone.
    """
    try:
        tree = ast.parse(code)
        own.update(_defined(tree))
        tree = _Calls(_awaited(tree, own), tools, own).visit(tree)
        if tree.body and isinstance(last := tree.body[-1], ast.Expr):
            last.value = ast.Call(ast.Name("_shown"), [last.value, ast.Constant(most_chars)], [])
        return ast.unparse(tree)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return code  # the sandbox reads newer syntax than we may, and explains what it cannot


class _Calls(ast.NodeTransformer):
    def __init__(self, awaited: set[ast.AST], tools: Collection[str], own: set[str]) -> None:
        self._awaited = awaited
        self._tools = tools
        self._own = own
        self._in_function = False

    def visit_FunctionDef(self, node: ast.AST) -> ast.AST:
        outer, self._in_function = self._in_function, True
        self.generic_visit(node)
        self._in_function = outer
        return node

    visit_Lambda = visit_FunctionDef

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name = _name(node.func)
        if name in self._own:
            return node
        if name in self._tools and node in self._awaited:
            node.func = ast.Name(LATER + name)
        elif name in _GATHER:
            node.func = ast.Name("_gather")
            if node not in self._awaited and not self._in_function:
                return ast.Await(node)
        return node


def _defined(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield node.name
            case ast.Assign(targets=[ast.Name(id=name)]) if _name(node.value) != f"asyncio.{name}":
                yield name


def _awaited(tree: ast.AST, own: set[str]) -> set[ast.AST]:
    """The expressions whose values reach an `await` or a gather, through names and lists too."""
    held: dict[str, list[ast.AST]] = defaultdict(list)
    reached: list[ast.AST] = []
    take_awaitables = _TAKE_AWAITABLES - own
    for node in ast.walk(tree):
        match node:
            case ast.Await(value=value):
                reached.append(value)
            case ast.Call(func=func, args=args) if _name(func) in take_awaitables:
                reached += args
            case ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr="append" | "extend")):
                held[name] += node.args
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=value)
                | ast.AugAssign(target=ast.Name(id=name), value=value)
                | ast.For(target=ast.Name(id=name), iter=value)
                | ast.comprehension(target=ast.Name(id=name), iter=value)
            ):
                held[name].append(value)
    found: set[ast.AST] = set()
    while reached:
        node = reached.pop()
        found.add(node)
        reached += held.pop(node.id, []) if isinstance(node, ast.Name) else _members(node)
    return found


def _members(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.List(elts=members) | ast.Tuple(elts=members):
            yield from members
        case ast.ListComp(elt=member) | ast.GeneratorExp(elt=member) | ast.Starred(value=member):
            yield member


def _name(function: ast.expr) -> str:
    match function:
        case ast.Name(id=name):
            return name
        case ast.Attribute(value=ast.Name(id=module), attr=name):
            return f"{module}.{name}"
    return ""
