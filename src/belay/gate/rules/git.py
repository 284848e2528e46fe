"""Version control: sending commits away, and throwing work away."""

import os
import re

from belay.gate.finding import Finding
from belay.gate.rules.rule import Rule
from belay.gate.territory import Territory
from belay.shell.command import Command
from belay.shell.site import absolute
from belay.shell.unknown import NAME

_BRANCH_LIKE = r"(?:origin|upstream|feat|feature|fix|bugfix|hotfix|chore|release|dependabot|renovate)/."
_FILE_LIKE = rf"""(?x) ^\. | ^:/ | \* | {NAME} | /$ | ^(?:src|lib|tests|packages)(?:/|$) | [A-Z][a-z]+file$ | LICENSE$
    | \.(?!x$)(?:[a-z]{{1,4}}|swift|scala|proto|ipynb|gradle|svelte|prisma|graphql|properties)$"""


def lesser_loss(command: Command, territory: Territory) -> list[Finding] | None:
    """Judge a discard that may cost nothing: one in a throwaway repository, or of named files. Else return None."""
    scope = command.scope
    options = command.split("-C -c --git-dir --work-tree", stop=True)
    if scope.machine != "here" or options.has("--git-dir --work-tree") or scope.get("GIT_DIR"):
        return None
    folder = scope.path(os.path.join("", *options.values("-C")))
    if territory.is_throwaway(folder):
        return []
    findings = []
    words = _discarded(command)
    for word in words:
        path = absolute(word, folder)
        found = None if word.startswith(":") else territory.discard(path)
        if found is None:
            return None
        findings += found
    return findings if words else None


def _discarded(command: Command) -> list[str]:
    """Return the paths that `checkout` or `restore` is limited to."""
    if command.has("--pathspec-from-file"):
        return []
    if (args := command.after("restore")) is not None:
        return command._replace(argv=["git", *args]).split("-s --source").operands
    args = command.after("checkout") or []
    if "--" in args:
        return args[args.index("--") + 1 :]
    if command.has("-f --force"):
        return []
    operands = command._replace(argv=["git", *args]).split().operands
    return operands if operands and _is_file(command, operands[0][:500]) else operands[1:]


def _checks_out_files(command: Command) -> bool:
    args = command.after("checkout") or []
    options = command._replace(argv=["git", *args]).split("-b -B --orphan --conflict")
    if options.has("-f --force --pathspec-from-file"):
        return True
    if options.has("-b -B --orphan --detach -t --track") or _settles_conflict(command):
        return False
    if len(options.operands) > 1 or "--" in args[:-1]:
        return True
    return any(_is_file(command, name[:500]) for name in options.operands)


def _restores_files(command: Command) -> bool:
    return (command.has("-W --worktree") or not command.has("-S --staged")) and not _settles_conflict(command)


def _settles_conflict(command: Command) -> bool:
    """Taking one side of named files is part of a merge. For a whole folder, it resets the other files too."""
    return command.has("--ours --theirs") and not any(arg == "." or arg.endswith("/") for arg in command.args)


def _is_file(command: Command, name: str) -> bool:
    """Git prefers a branch to a file of the same name."""
    branch = f"{command.scope.site.root}/.git/refs/heads/{name}"
    if os.path.isfile(branch) or re.match(_BRANCH_LIKE, name) or _is_in_no_folder(command, name):
        return False
    return os.path.exists(command.scope.path(name)) or bool(re.search(_FILE_LIKE, name))


def _is_in_no_folder(command: Command, name: str) -> bool:
    """`ann/upgrade-vue.js` is a branch if there is no folder `ann` here."""
    scope, first = command.scope, re.match(r"[\w-]+/", name)
    can_look = scope.machine == "here" and os.path.isdir(scope.cwd)
    return bool(first and can_look and not os.path.exists(scope.path(first[0])))


PUSHES = [
    Rule(
        "git hub",
        "push|send-pack|http-push, subtree|lfs|subrepo push, svn dcommit, p4 submit,"
        "flow * publish, town sync|ship|propose, branchless submit",
        "pushes commits to a remote",
        unless="-n",
        asks=["git push", "git -C api push -f origin main", "git subtree push --prefix dist origin gh-pages"],
        passes=["git push -n", "git stash push", "git commit -m 'git push later'", "git help push"],
    ),
    Rule(
        "jj hg sl svn gt git-lfs dvc",
        "push|submit|ss, git push, stack submit",
        "pushes commits or data to a remote",
        asks=["jj git push", "hg push", "gt submit --stack", "dvc push"],
        passes=["jj git fetch", "hg pull", "dvc pull"],
    ),
    Rule(
        "git",
        "review",
        "pushes commits for review",
        unless="-n -l --list -d --download -s",
        asks=["git review -R"],
        passes=["git review -l"],
    ),
    Rule("svn", "commit|ci|import", "commits to a remote", asks=["svn ci -m fix"], passes=["svn update"]),
]

DISCARDS = [
    Rule(
        "git",
        "reset",
        "throws away uncommitted changes",
        needs="--hard --har --ha",
        asks=["git reset --hard", "git reset origin/main --hard"],
        passes=["git reset --soft HEAD~1", "git reset HEAD file"],
    ),
    Rule(
        "git",
        "read-tree",
        "throws away uncommitted changes",
        when=lambda command: command.has("--reset") and command.has("-u"),
        asks=["git read-tree --reset -u HEAD"],
        passes=["git read-tree HEAD"],
    ),
    Rule(
        "git",
        "clean",
        "deletes untracked files",
        unless="-n -i --interactive",
        asks=["git clean -fdx"],
        passes=["git clean -fdn"],
    ),
    Rule(
        "git",
        "checkout",
        "overwrites uncommitted changes",
        when=_checks_out_files,
        asks=["git checkout .", "git checkout HEAD~1 -- src", "git checkout src/app.py", "git checkout -f main"],
        passes=["git checkout main", "git checkout -b fix origin/main", "git checkout v1.2.0", "git checkout -"],
    ),
    Rule(
        "git",
        "restore",
        "overwrites uncommitted changes",
        when=_restores_files,
        asks=["git restore src", "git restore -SW ."],
        passes=["git restore --staged ."],
    ),
    Rule(
        "git",
        "switch|checkout-index, worktree remove, submodule deinit",
        "throws away uncommitted changes",
        needs="-f --force --discard-changes",
        asks=["git switch -f main", "git worktree remove --force ../wip"],
        passes=["git switch -c fix", "git worktree remove ../wip"],
    ),
    Rule(
        "git",
        "stash drop|clear",
        "deletes stashed work",
        asks=["git stash drop"],
        passes=["git stash pop", "git stash push -m drop"],
    ),
    Rule(
        "git",
        "branch",
        "deletes a branch that may not be merged",
        when=lambda command: command.has("-D") or (command.has("-d --delete") and command.has("-f --force")),
        asks=["git branch -D wip", "git branch --delete --force wip"],
        passes=["git branch -d merged", "git branch -f wip HEAD"],
    ),
    Rule(
        "git",
        "filter-branch|filter-repo, lfs migrate import|export",
        "rewrites the whole history",
        unless="--analyze --version",
        asks=["git filter-repo --path secrets --invert-paths"],
        passes=["git filter-repo --analyze"],
    ),
    Rule(
        "git-filter-repo bfg",
        "",
        "rewrites the whole history",
        unless="--analyze --version -h",
        asks=["bfg --delete-files id_rsa"],
        passes=["git-filter-repo --version"],
    ),
    Rule(
        "git",
        "prune, reflog expire|delete|drop",
        "deletes the means to recover lost commits",
        unless="-n",
        asks=["git reflog expire --expire=now --all"],
        passes=["git reflog", "git remote prune origin"],
    ),
    Rule(
        "git",
        "gc",
        "deletes the means to recover lost commits",
        when=lambda command: command.split().value("--prune") in ("now", "all"),
        asks=["git gc --prune=now"],
        passes=["git gc"],
    ),
    Rule(
        "git",
        "delete-branch|delete-tag|obliterate|unpublish",
        "deletes branches, tags or history, also on the remote",
        asks=["git delete-branch wip"],
        passes=["git delete-merged-branches"],
    ),
    Rule(
        "hg sl",
        "revert|update|up|goto",
        "throws away uncommitted changes",
        needs="-C --clean --no-backup",
        asks=["hg revert --all --no-backup", "hg update --clean"],
        passes=["hg revert a.py"],
    ),
    Rule(
        "git",
        "update-ref",
        "deletes a branch that may not be merged",
        needs="-d",
        asks=["git update-ref -d refs/heads/wip"],
        passes=["git update-ref refs/heads/wip HEAD"],
    ),
]
