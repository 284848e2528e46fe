"""`belay install`, `uninstall` and `bundle`."""

import os
import shlex
import sys
from functools import partial
from pathlib import Path

import click

from belay.base import paths
from belay.base.text import one_line
from belay.doors.cli.output import console, json_option, print_json
from belay.operations.doctor.finding import healthy
from belay.operations.install import apply, neighbours, plan, plugin, purge, summary
from belay.views.released import setting_up

_DIFF_COLOURS = {"@": "cyan", "+": "green", "-": "red"}

config_dir_option = click.option(
    "--config-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="Claude Code's config folder. The default is $CLAUDE_CONFIG_DIR, or ~/.claude.",
)
dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
no_mcp_option = click.option("--no-mcp", is_flag=True, help="Leave .claude.json alone. Loops work without the server.")
statusline_option = click.option("--statusline", is_flag=True, help="Run belay's status line in front of your own.")


@click.command()
@dry_run_option
@config_dir_option
@no_mcp_option
@statusline_option
@json_option
def install(dry_run: bool, config_dir: Path | None, no_mcp: bool, statusline: bool, as_json: bool) -> None:
    """Add belay's hooks, commands and server to Claude Code."""
    use_config_dir(config_dir)
    options = plan.Options(mcp=not no_mcp, wrap_status_line=statusline)
    done = apply.apply(partial(plan.install, options), dry_run=dry_run)
    _print(done, dry_run=dry_run, as_json=as_json)


@click.command()
@dry_run_option
@config_dir_option
@no_mcp_option
@click.option(
    "--purge", "purging", is_flag=True, help="Also delete loops, checkpoints, config, backups and the runtime."
)
@json_option
def uninstall(dry_run: bool, config_dir: Path | None, no_mcp: bool, purging: bool, as_json: bool) -> None:
    """Remove belay's entries from Claude Code, and nothing else."""
    use_config_dir(config_dir)
    if purging:
        purge.refuse_if_risky()
    options = plan.Options(mcp=not no_mcp)
    done = apply.apply(partial(plan.uninstall, options), dry_run=dry_run)
    done.notes += _purge_notes(dry_run=dry_run) if purging else [_what_stays()]
    _print(done, dry_run=dry_run, as_json=as_json)
    if purging and not dry_run:  # last, because the libraries that print are among what goes
        purge.run()


def _what_stays() -> str:
    program = "belay"
    if not plugin.is_wheel():  # the link of that name has just gone
        program = shlex.quote(str(plugin.root() / "bin/belay"))
    return f"Loops and config stay in {summary.short(paths.belay_dir())}. To delete them: {program} uninstall --purge"


def _purge_notes(*, dry_run: bool) -> list[str]:
    folder = paths.belay_dir()
    verb = "Would delete" if dry_run else "Deleting"
    notes = [f"{verb} belay's files in {summary.short(folder)}, with the checkpoints, and the saved check output."]
    if foreign := purge.foreign_files():
        names = ", ".join(str(path.relative_to(folder)) for path in foreign)
        notes.append(f"These are not belay's, and stay: {one_line(names, 400)}")
    return notes


@click.command()
@dry_run_option
@config_dir_option
@click.option("--tokenroom", type=click.Path(path_type=Path), help="tokenroom's program or checkout, if not on PATH.")
@no_mcp_option
@statusline_option
@json_option
def bundle(
    dry_run: bool, config_dir: Path | None, tokenroom: Path | None, no_mcp: bool, statusline: bool, as_json: bool
) -> None:
    """Install belay and any tokenroom, then run the doctor."""
    from belay.doors.cli.doctor import print_findings
    from belay.operations.doctor import report

    use_config_dir(config_dir)
    make_plan = partial(plan.install, plan.Options(mcp=not no_mcp, wrap_status_line=statusline))
    make_plan()  # tokenroom's installer would overwrite a settings file that belay refuses
    flags = []
    if config_dir:  # given this flag, even for the default folder, tokenroom does not register its MCP server
        flags += ["--config-dir", str(paths.claude_dir())]
    if no_mcp:
        flags.append("--no-mcp")
    notes = neighbours.install_tokenroom(neighbours.find_tokenroom(tokenroom), flags, dry_run=dry_run)
    done = apply.apply(make_plan, dry_run=dry_run)
    done.notes += [*notes, neighbours.describe_keyoku()]
    if dry_run:
        _print(done, dry_run=True, as_json=as_json)
        return
    findings = report.examine(Path.cwd())
    if as_json:
        print_json(setting_up.bundled(done, findings))
    else:
        _print(done, dry_run=False, as_json=False)
        click.echo()
        print_findings(findings)
    sys.exit(0 if healthy(findings) else 1)


def use_config_dir(folder: Path | None) -> None:
    """Act as Claude Code does when started for *folder*, and have the programs that belay starts do the same."""
    if folder is None:
        return
    folder = Path(os.path.abspath(folder.expanduser()))
    if folder == paths.claude_dir():
        return
    if folder == Path.home() / ".claude":  # whose .claude.json lies beside it, not in it
        del os.environ["CLAUDE_CONFIG_DIR"]
    else:
        os.environ["CLAUDE_CONFIG_DIR"] = str(folder)


def _print(done: plan.Plan, *, dry_run: bool, as_json: bool) -> None:
    if as_json:
        print_json(setting_up.plan(done, dry_run=dry_run))
        return
    out = console()
    for line in [*summary.lines(done, dry_run=dry_run), summary.outcome(done, dry_run=dry_run)]:
        out.print(line, style=_DIFF_COLOURS.get(line[:1]), soft_wrap=True)
