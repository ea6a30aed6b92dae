"""The official hierarchies of civil causes (案由) and criminal charges (罪名), and every name that points into them."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import combinations, product
from pathlib import Path

from schemas.errors import Message, UserError
from schemas.rules import CauseRule

DATA = Path(__file__).parent / "data"
TREES = ("civil", "criminal")

CausePath = tuple[str, ...]
"""Names from the top level down. The path identifies a node, since a parent and its child can share a name."""
PATH_JOINER = "/"  # between the names of a path that is stored as one string

_IGNORED = str.maketrans("", "", "、，,（）()[]【】 \u3000")
_SPELLINGS = (("帐", "账"), ("专有权", "专用权"), ("侵犯", "侵害"))
_RESPELLINGS = (
    ("、", ""),
    ("、", "，"),
    ("侵害", "侵犯"),
    ("国（边）", "国"),
    ("国（边）", "边"),
    ("国（边）", "国边"),
)
_REWORDINGS = (
    # Maritime causes, without 通海水域 (waters open to the sea).
    (re.compile("海上、通海水域(.+)"), ("海上{}", "通海水域{}", "海上及通海水域{}")),
    # 损害责任 (liability for harm) as 损害赔偿 (damages).
    (re.compile("(.{2,})损害责任纠纷"), ("{}损害赔偿纠纷", "{}损害赔偿责任纠纷")),
    # 与公司有关的纠纷 (disputes about a company), without its 的.
    (re.compile("(与.{2,}有关)的纠纷"), ("{}纠纷",)),
    # 协议 (agreement) for 合同 (contract).
    (re.compile("(.{2,})合同纠纷"), ("{}协议纠纷",)),
    # 侵权 (infringement) after the right, which alone would be read as the general tort.
    (re.compile("侵害(.{2,})权纠纷"), ("{}权侵权纠纷", "{}侵权纠纷", "{}权侵权责任纠纷")),
    (re.compile("((?!侵害|侵犯|确认).{2,}权)纠纷"), ("{}侵权纠纷", "{}侵权责任纠纷")),
)


def _key(name: str) -> str:
    name = name.translate(_IGNORED)
    for variant, usual in _SPELLINGS:
        name = name.replace(variant, usual)
    return name


def _unordered(name: str) -> str:
    return "".join(sorted(_key(name).replace("的", "").removeprefix("非法")))


def _split_outside_brackets(pattern: str) -> list[str]:
    parts, depth = [""], 0
    for character in pattern:
        depth += (character == "[") - (character == "]")
        if character == "、" and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return parts


def selective_forms(pattern: str) -> list[str]:
    """Spell out a selective charge (选择性罪名): `[a、b]` is any non-empty subset in order, and brackets nest."""
    start = pattern.find("[")
    if start < 0:
        return [pattern]
    end = next(i for i in range(start + 1, len(pattern) + 1) if pattern.count("[", 0, i) == pattern.count("]", 0, i))
    choices = [selective_forms(part) for part in _split_outside_brackets(pattern[start + 1 : end - 1])]
    subsets = (subset for size in range(len(choices)) for subset in combinations(choices, size + 1))
    middles = ["、".join(forms) for subset in subsets for forms in product(*subset)]
    return [pattern[:start] + middle + tail for tail in selective_forms(pattern[end:]) for middle in middles]


def _loose_forms(name: str) -> Iterator[str]:
    """Courts add or drop 合同 (contract) and 责任 (liability) before 纠纷 (dispute)."""
    for ending in ("合同纠纷", "责任纠纷"):
        if name.endswith(ending):
            if len(name) > len(ending) + 1:
                yield name.removesuffix(ending) + "纠纷"
            return
    if name.endswith("纠纷"):
        yield name.removesuffix("纠纷") + "合同纠纷"


def _reworded(name: str) -> Iterator[str]:
    """Other ways in which courts word a whole family of civil causes."""
    for pattern, rewordings in _REWORDINGS:
        if match := pattern.fullmatch(name):
            yield from (rewording.format(*match.groups()) for rewording in rewordings)


def _read_table(name: str) -> list[dict[str, str]]:
    with (DATA / f"{name}.tsv").open(encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table, delimiter="\t"))


class CauseTree:
    """Today's edition of one hierarchy. Former, selective and customary names resolve into it."""

    def __init__(self, case_type: str, additions: Iterable[CauseRule] = ()) -> None:
        rows = _read_table(case_type)
        by_code: dict[str, CausePath] = {"": ()}
        for row in rows:
            by_code[row["code"]] = (*by_code[row["parent"]], row["name"])
        self.case_type = case_type
        self.paths = [by_code[row["code"]] for row in rows]
        # Children follow their parents, so a name that both bear ends up meaning the child.
        self.official = {path[-1]: path for path in self.paths}
        self._aliases = [(name, by_code[row["code"]]) for row in rows for name in row["also"].split("|") if name]
        for rule in additions:
            if rule.tree == case_type:
                self._add(rule)

    def _add(self, rule: CauseRule) -> None:
        if rule.name not in self.official:
            if PATH_JOINER in rule.name:
                raise UserError(f"The new cause {rule.name} has a slash in its name; write 、 instead.")
            if rule.parent not in self.official:
                raise UserError(f"The new cause {rule.name} needs a parent that is in the {self.case_type} tree.")
            self.official[rule.name] = (*self.official[rule.parent], rule.name)
            self.paths.append(self.official[rule.name])
        self._aliases[:0] = [(name, self.official[rule.name]) for name in rule.also]

    @cached_property
    def forms(self) -> dict[str, CausePath]:
        """Every written form of every cause. An official name wins over an alias, and an alias over a loose form."""
        forms = dict(self.official)
        for pattern, path in sorted(self._aliases, key=lambda alias: "[" in alias[0]):
            for form in selective_forms(pattern):
                forms.setdefault(form, path)
        named = dict(forms)
        for name, path in self._qualified("civil-customary"):
            forms.setdefault(name, path)
        for name, path in list(forms.items()):
            for form in _reworded(name):
                forms.setdefault(form, path)
        # Not of qualified names, which without their 合同 are everyday phrases, and would be masked in facts.
        for name, path in named.items():
            for form in _loose_forms(name):
                forms.setdefault(form, path)
        for name, path in list(forms.items()):
            for written, also in _RESPELLINGS:
                forms.setdefault(name.replace(written, also), path)
        return forms

    @cached_property
    def readable(self) -> dict[str, CausePath]:
        """The forms, and everyday phrases that name a cause in a title but are part of the story in a fact."""
        everyday = {name: path for name, path in self._qualified("civil-everyday") if name not in self.forms}
        return self.forms | everyday

    def _qualified(self, table: str) -> Iterator[tuple[str, CausePath]]:
        """Customary names, in which what comes before the ending says which cause is meant: 商品房 + 买卖合同纠纷."""
        if self.case_type == "civil":
            for row in _read_table(table):
                for qualifier, ending in product(row["qualifiers"].split("|"), row["endings"].split("|")):
                    yield f"{qualifier}{ending}纠纷", self.official[row["cause"]]

    @cached_property
    def branching(self) -> frozenset[CausePath]:
        """The nodes that have children."""
        return frozenset(path[:-1] for path in self.paths)

    @cached_property
    def _by_key(self) -> dict[str, CausePath]:
        return {_key(form): path for form, path in reversed(self.readable.items())}

    @cached_property
    def _by_characters(self) -> dict[str, set[CausePath]]:
        paths: dict[str, set[CausePath]] = {}
        for form, path in self.forms.items():
            paths.setdefault(_unordered(form), set()).add(path)
        return paths

    def resolve_reordered(self, name: str) -> CausePath | None:
        """The one charge with these words in another order, or with 的 or 非法 (illegal): 运输、贩卖毒品罪."""
        paths = self._by_characters.get(_unordered(name), set())
        return next(iter(paths)) if len(paths) == 1 else None

    def resolve(self, name: str) -> CausePath | None:
        """The node that a whole name means. Sources often drop the final 罪 (crime) or add a 纠纷."""
        if name in self.readable:
            return self.readable[name]
        key = _key(name)
        endings = (key, key + "罪") if self.case_type == "criminal" else (key, key + "纠纷", key.removesuffix("纠纷"))
        return next((self._by_key[form] for form in endings if form in self._by_key), None)


@cache
def cause_tree(case_type: str, additions: tuple[CauseRule, ...] = ()) -> CauseTree:
    return CauseTree(case_type, additions)


def dump_path(path: CausePath) -> str:
    return PATH_JOINER.join(path)


def load_path(stored: str) -> CausePath:
    return tuple(stored.split(PATH_JOINER))


def is_within(path: CausePath, ancestor: CausePath) -> bool:
    return path[: len(ancestor)] == ancestor


def most_specific(paths: Iterable[CausePath]) -> list[CausePath]:
    """Drop repeats, and any cause that is only the ancestor of another in the list."""
    distinct = list(dict.fromkeys(paths))
    return [path for path in distinct if not any(other != path and is_within(other, path) for other in distinct)]


def nearest_names(name: str, names: Iterable[str]) -> str:
    """The end of an error message that offers what the user may have meant."""
    from difflib import get_close_matches

    known = list(dict.fromkeys(names))
    holding = sorted((other for other in known if name.lower() in other.lower()), key=len)
    near = list(dict.fromkeys(holding + get_close_matches(name, known, 3, 0.3)))[:3]
    return Message("; the nearest names are {}", ", ".join(near)) if near else Message("; check its spelling")
