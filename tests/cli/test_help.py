"""The help screen of every command and subcommand."""

import re

import pytest
import typer

from placings.cli.application import application


def commands(command, words=()):
    yield pytest.param(words, command, id=" ".join(["placings", *words]))
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from commands(subcommand, (*words, name))


def after_each_option(screen):
    """By option, the rest of its first line on a help screen."""
    plain = re.sub(r"\x1b\[[\d;]*m", "", screen)
    return dict(re.findall(r"^[│|][ *]+(--[\w-]+) +(?:--no-\S+ +)?(.*)", plain, re.MULTILINE))


@pytest.mark.parametrize(
    ("words", "command"), list(commands(typer.main.get_command(application([]))))
)
def test_nothing_stands_between_a_flag_and_its_description(cli, words, command):
    outcome = cli(*words, "--help")
    assert outcome.code == 0
    shown = after_each_option(outcome.out)
    flags = {each.opts[0]: each.help for each in command.params if getattr(each, "is_flag", False)}
    for flag, description in (flags | {"--help": "Show this message"}).items():
        assert shown[flag].split()[0] == description.split()[0], flag


def test_an_option_that_takes_a_value_still_shows_it(cli):
    shown = after_each_option(cli("rate", "--help").out)
    assert shown["--explain"].startswith("PLAYER ")
    assert "table|csv|json" in shown["--format"]
