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


def panels(screen):
    """By the title of each panel on a help screen, the commands or options in it."""
    plain = re.sub(r"\x1b\[[\d;]*m", "", screen)
    return {
        title: re.findall(r"^[│|] (?:\*  |   (?=-))?(\S+)", body, re.MULTILINE)
        for title, body in re.findall(r"^╭─ (.*?) ─+╮\n(.*?)^╰", plain, re.MULTILINE | re.DOTALL)
    }


@pytest.mark.parametrize(
    ("words", "everyday"), [((), ["rate", "check"]), (("league",), ["init", "add"])]
)
def test_commands_are_grouped_by_job_with_the_everyday_ones_first(cli, words, everyday):
    group = typer.main.get_command(application([]))
    group = group.commands["league"] if words else group
    jobs = panels(cli(*words, "--help").out)
    del jobs["Options"]
    listed = [name for names in jobs.values() for name in names]
    assert listed[:2] == everyday and sorted(listed) == sorted(group.commands)
    assert len(jobs) >= 4 and "Commands" not in jobs


@pytest.mark.parametrize(
    ("words", "usual", "rare"),
    [
        (["rate"], "--top", "--encoding"),
        (["compare"], "--tune", "--cluster"),
        (["standings"], "--report", "--seed"),
        (["league", "add"], "--replace", "--keep"),
    ],
)
def test_rare_options_stand_in_the_last_panel(cli, words, usual, rare):
    shown = panels(cli(*words, "--help").out)
    assert list(shown)[-1] == "Rarely needed"
    assert rare in shown["Rarely needed"] and usual in shown["Options"]
