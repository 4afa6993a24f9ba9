"""As much of bash's grammar as decides an exit status."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from gsd_tui.runners.evidence.tokens import MAX_NESTING, Token, Unparsable, tokens

_CLOSING = {")", "}", "then", "elif", "else", "fi", "do", "done", "esac", ";;", ";&", ";;&", ""}
_ASSIGNMENT = re.compile(r"(\w+)\+?=")
_PREFIXES = {"env", "sudo", "nice", "nohup", "rtk", "builtin"}


@dataclass
class Command:
    """`keyword` opens a compound command: `(`, `{`, `if`, `for`, `while`, `until`, `case` or `function`."""

    start: int
    end: int = 0
    keyword: str = ""
    words: list[Token] = field(default_factory=list)
    conditions: list[list["Statement"]] = field(default_factory=list)
    bodies: list[list["Statement"]] = field(default_factory=list)
    body_end: int = 0

    @property
    def argv(self) -> list[str]:
        """The words of a simple command, from the program on."""
        texts = [] if self.keyword else [word.text for word in self.words]
        skipped = (text in _PREFIXES or _ASSIGNMENT.match(text) for text in texts)
        return texts[next((at for at, skip in enumerate(skipped) if not skip), len(texts)) :]

    @property
    def program(self) -> str:
        first = "".join(self.argv[:1])
        return first[:2] if first.startswith(("[[", "((")) else program_name(first)

    @property
    def assigned(self) -> list[str]:
        """The variables that the command sets, if that is all it does."""
        if self.keyword or self.program not in ("", "export", "local", "declare"):
            return []
        return [match[1] for word in self.words if (match := _ASSIGNMENT.match(word.text))]


@dataclass
class Pipeline:
    """`operator` is the `&&` or `||` before it."""

    operator: str
    negated: bool
    stages: list[Command]


@dataclass
class Statement:
    pipelines: list[Pipeline]
    background: bool

    @property
    def last(self) -> Command:
        return self.pipelines[-1].stages[-1]

    def commands(self) -> Iterator[Command]:
        """At every depth."""
        for pipeline in self.pipelines:
            for command in pipeline.stages:
                yield command
                for block in command.conditions + command.bodies:
                    for statement in block:
                        yield from statement.commands()


def program_name(word: str) -> str:
    """Without its quotes, its folder and a Windows suffix."""
    return re.sub(r"(?i)\.(?:exe|cmd|bat)$", "", re.split(r"[/\\]", word.strip("'\""))[-1])


def parse(text: str) -> list[Statement]:
    parser = _Parser(text)
    statements = parser.block()
    parser.expect("")
    return statements


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens = [token for token in tokens(text) if token.kind != "comment"]
        self._tokens.append(Token("operator", "", len(text), len(text)))
        self._at = 0
        self._depth = 0

    @property
    def _next(self) -> Token:
        if self._at == len(self._tokens):
            raise Unparsable
        return self._tokens[self._at]

    def _take(self) -> Token:
        token = self._next
        self._at += 1
        return token

    def _accept(self, *texts: str) -> str:
        return self._take().text if self._next.text in texts else ""

    def expect(self, text: str) -> Token:
        if self._next.text != text:
            raise Unparsable
        return self._take()

    def _skip_newlines(self) -> None:
        while self._accept("\n"):
            pass

    def block(self) -> list[Statement]:
        statements = []
        self._skip_newlines()
        while self._next.text not in _CLOSING:
            pipelines = [self._pipeline("")]
            while operator := self._accept("&&", "||"):
                self._skip_newlines()
                pipelines.append(self._pipeline(operator))
            statements.append(Statement(pipelines, background=self._accept(";", "&") == "&"))
            self._skip_newlines()
        return statements

    def _pipeline(self, operator: str) -> Pipeline:
        if self._accept("time"):
            self._accept("-p")
        negated = bool(self._accept("!"))
        stages = [self._command()]
        while self._accept("|", "|&"):
            self._skip_newlines()
            stages.append(self._command())
        return Pipeline(operator, negated, stages)

    def _command(self) -> Command:
        self._depth += 1
        command = Command(self._next.start)
        if self._depth > MAX_NESTING or self._next.text in _CLOSING:
            raise Unparsable
        if keyword := self._accept("(", "{", "if", "for", "while", "until", "case", "function"):
            self._compound(command, keyword)
        else:
            self._words(command)
            if len(command.words) == 1 and self._next.text == "(":
                self._compound(command, "function")
        self._words(command)
        command.end = self._tokens[self._at - 1].end
        if self._next.start == command.start:
            raise Unparsable
        self._depth -= 1
        return command

    def _words(self, command: Command) -> None:
        while self._next.kind != "operator":
            if self._next.kind == "redirect":
                self._take()
                if self._take().kind != "word":
                    raise Unparsable
            elif command.keyword:
                return
            else:
                command.words.append(self._take())

    def _compound(self, command: Command, keyword: str) -> None:
        command.keyword = keyword
        if keyword in ("(", "{"):
            command.bodies.append(self.block())
            command.body_end = self.expect(")" if keyword == "(" else "}").start
        elif keyword == "if":
            self._branches(command)
        elif keyword == "case":
            self._cases(command)
        elif keyword == "function":
            self._function(command)
        else:
            self._loop(command)

    def _branches(self, command: Command) -> None:
        while not command.bodies or self._accept("elif"):
            command.conditions.append(self.block())
            self.expect("then")
            command.bodies.append(self.block())
        if self._accept("else"):
            command.bodies.append(self.block())
        self.expect("fi")

    def _loop(self, command: Command) -> None:
        if command.keyword == "for":
            while self._next.text != "do":
                command.words.append(self._take())
        else:
            command.conditions.append(self.block())
        self.expect("do")
        command.bodies.append(self.block())
        self.expect("done")

    def _cases(self, command: Command) -> None:
        command.words.append(self._take())
        self._skip_newlines()
        self.expect("in")
        self._skip_newlines()
        while not self._accept("esac"):
            while self._take().text != ")":
                pass
            command.bodies.append(self.block())
            self._accept(";;", ";&", ";;&")
            self._skip_newlines()

    def _function(self, command: Command) -> None:
        if not command.words:
            self._take()
        if self._accept("("):
            self.expect(")")
        self._skip_newlines()
        command.bodies.append([Statement([Pipeline("", False, [self._command()])], background=False)])
