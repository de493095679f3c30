"""The edits that checked_mutations.py makes to one declaration, by language and kind.

An edit applies to symbols of the listed kinds. Its pattern is searched in the symbol's lines, and `NAME` in it stands
for the symbol's name.
"""

from typing import NamedTuple


class Edit(NamedTuple):
    symbol_kinds: str
    pattern: str
    replacement: str


CALLABLE = "function method"
# The start of a line up to a word, unless the line is a comment.
CODE = r"^([^/*#\n]*?)\b"
RENAMES = {
    "field renamed": Edit("field", CODE + r"(NAME)\b", r"\1\2Renamed"),
    "variant renamed": Edit("variant", CODE + r"(NAME)\b", r"\1\2Renamed"),
}

EDITS = {
    "python": RENAMES
    | {
        "required field": Edit(
            "class", r"^(@dataclass.*\nclass NAME.*|class NAME\(NamedTuple\)):$", r"\1:\n    x_: int"
        ),
        "interface method": Edit("method", r"^    @abstractmethod$", r"\g<0>\n    def extra(self) -> None: ...\n\g<0>"),
        "parameter type": Edit(CALLABLE, r"(def NAME\([^):]*: )[\w.]+(?=[,)])", r"\1bytes"),
        "result type": Edit(CALLABLE, r"(def NAME\([^)]*\) -> )(?!None)[\w.\"]+:", r"\1bytes:"),
        "turned async": Edit(CALLABLE, r"^( *)(def NAME\([^)]*\) -> (?!None))", r"\1async \2"),
    },
    "typescript": RENAMES
    | {
        "required field": Edit("interface type", r"(interface NAME\b[^{]*|type NAME = )\{$", r"\g<0> extra: number;"),
        "interface method": Edit("class", r"abstract class NAME\b[^{]*\{$", r"\g<0> abstract extra(): void;"),
        "variant added": Edit("type", r"type NAME = (?=')", r"\g<0>'extra' | "),
        "export dropped": Edit("function class interface type constant variable", r"^export (\w+ NAME\b)", r"\1"),
        "visibility narrowed": Edit("method", r"^  (NAME[(<].*\{$)", r"  private \1"),
        "parameter type": Edit(CALLABLE, r"(NAME\(\s*\w+: )(?!boolean)\w+(?=[,)])", r"\1boolean"),
        "result type": Edit(CALLABLE, r"(NAME\([^)]*\): )(?!void|symbol)\w+ \{", r"\1symbol {"),
        "turned async": Edit(
            CALLABLE, r"^(export |  )((?:function )?NAME\([^)]*\): )(\w+) \{", r"\1async \2Promise<\3> {"
        ),
    },
    "go": RENAMES
    | {
        "required field": Edit("class", r"NAME struct \{$", r"\g<0> Extra int;"),
        "interface method": Edit("interface", r"NAME interface \{$", r"\g<0> Extra();"),
        "parameter type": Edit(CALLABLE, r"^(func .*NAME\(\w+ )(?!bool)[\w.*]+(?=[,)])", r"\1bool"),
        "result type": Edit(CALLABLE, r"^(func .*NAME\([^)]*\) )[\w.*]+ \{", r"\1float32 {"),
        "result count": Edit(CALLABLE, r"^(func .*NAME\([^)]*\) )([\w.*]+) \{", r"\1(\2, error) {"),
    },
    "java": RENAMES
    | {
        "interface method": Edit("interface", r"^[^*\n]*interface NAME\b.*\{$", r"\g<0> void extra();"),
        "visibility narrowed": Edit("method", r"^( +)(?:public|protected) (static .* NAME\()", r"\1private \2"),
        "parameter type": Edit("method", r"^( +public .* NAME\(final )\w+(?= \w+[,)])", r"\1Thread"),
        "result type": Edit("method", r"^( +public (?:static )?)(?!void)\w+( NAME\()", r"\1Thread\2"),
        "checked exception": Edit("method", r"^( +public .* NAME\(.*\)) \{$", r"\1 throws java.io.IOException {"),
    },
    "rust": RENAMES
    | {
        "required field": Edit("class", r"struct NAME\b.*\{$", r"\g<0> pub extra: u8,"),
        "variant added": Edit("enum", r"enum NAME\b.*\{$", r"\g<0> Extra,"),
        "interface method": Edit("interface", r"trait NAME\b.*\{$", r"\g<0> fn extra(&self);"),
        "visibility narrowed": Edit(CALLABLE + " class", r"pub(?:\(crate\))? ((?:fn|struct) NAME\b)", r"\1"),
        "parameter type": Edit(CALLABLE, r"(fn NAME\([^):]*: )[\w&]+(?=[,)])", r"\1char"),
        "result type": Edit(CALLABLE, r"(fn NAME\([^)]*\) -> ).* \{$", r"\1char {"),
        "turned async": Edit(CALLABLE, r"fn NAME\([^)]*\) -> ", r"async \g<0>"),
    },
}
