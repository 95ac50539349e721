"""Recognises commands that cannot be taken back."""

import re
from collections.abc import Sequence

from gate_ledger.guard.deleting import destroys
from gate_ledger.shell import Shell, has_argument, split_commands, starts_with

_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_TASKS = "deploy*, release, release:*, publish, publish:*"
# What follows each group of programs. Options, and words after `...`, may come anywhere.
_VERBS = {
    "git": "push, subtree push, clean -*f*, reset --hard",
    "gh glab": "pr merge, mr merge, release create, release delete, repo delete",
    "npm": "publish, unpublish",
    "pnpm yarn bun": f"{_TASKS}, npm publish, workspace * publish, workspace * deploy*",
    "just task rake turbo nx poe": _TASKS,
    "make gmake": "... deploy, ... deploy[-_:]*, ... release, ... publish",
    "gradle gradlew": "... publish, ... *:publish, ... publishPlugins, ... publishToSonatype",
    "mvn mvnw": "... deploy, ... release:perform",
    "cargo uv poetry hatch flit pdm changeset lerna vsce ovsx jsr deno": "publish",
    "dart flutter": "pub publish",
    "twine": "upload",
    "gem nuget": "push",
    "mix": "hex.publish, ecto.drop, ecto.reset",
    "dotnet": "nuget push",
    "goreleaser": "release",
    "docker podman docker-compose": "push, image push, manifest push, compose push, --push",
    "fly flyctl wrangler firebase netlify sam kamal supabase": "deploy, * deploy",
    "vercel": "deploy, --prod",
    "serverless sls": "deploy, remove",
    "cdk sst": "deploy, destroy, remove",
    "gcloud az": "* deploy, * * deploy, * delete, * * delete",
    "terraform tofu terragrunt": "apply, destroy, run-all apply, run-all destroy",
    "pulumi": "up, destroy",
    "kubectl oc": "apply, delete",
    "helm": "install, upgrade, uninstall, delete",
    "aws": "s3 rm, s3 rb, s3 sync --delete, * deploy, * delete-*, * terminate-*",
    "prisma": "migrate reset, migrate deploy, db push --force-reset, db push --accept-data-loss",
    "rails": "db:drop, db:reset",
    "dropdb": "...",
}
# Options whose value could be taken for the verb.
_VALUED = {
    *("-R", "--repo", "-C", "--cwd", "--dir", "--filter", "-F", "--workspace", "--config"),
    *("--namespace", "--context", "--kube-context", "--kubeconfig", "--profile", "--region"),
    *("--endpoint-url", "--output", "--project", "--stack", "--stage", "--env", "--app"),
    *("--registry", "--justfile", "--file"),
}
_VALUED_BY_PROGRAM = {"helm": "-n", "oc": "-n", "pulumi": "-s", "make": "-f", "fly": "-a"}
_SCRIPT = r"(?:deploy|publish|release)(?:[-_](?:prod|production|staging))?\.(?:sh|ps1|bat|cmd)"
_DRY_RUN = ("--dry-run", "--dry-run=[!nf]*", "--dryrun", "--dryRun", "-WhatIf", "--help")
_DRY_RUN_BY_PROGRAM = {
    "git": ("-n", "-n[a-zA-Z]*", "-[dfxX]n*", "-[dfxX][dfxX]n*", "-[dfxX][dfxX][dfxX]n"),
    **dict.fromkeys(("make", "gmake"), ("-n", "--just-print")),
    **dict.fromkeys(("just", "rake", "cargo"), ("-n",)),
    **dict.fromkeys(("gradle", "gradlew"), ("-m",)),
    "task": ("-n", "--dry"),
    "goreleaser": ("--snapshot",),
    "pulumi": ("--preview-only",),
}


class Irreversible:
    """A line, and those of its commands that cannot be taken back."""

    def __init__(self, line: str, shell: Shell, steps: list[list[str]]) -> None:
        self.line, self.shell, self.steps = line, shell, steps
        self.in_short = " ".join(steps[0])[:80]
        self.has_push = any(step[:2] == ["git", "push"] for step in steps)


def irreversible_in(
    line: str,
    added: Sequence[str] = (),
    exempt: Sequence[str] = (),
    shell: Shell = Shell.POSIX,
    folder: str = ".",
) -> Irreversible | None:
    """The commands that cannot be taken back, of a line that starts in this folder."""
    commands, steps = split_commands(line, shell), []
    for at, (argv, *_) in enumerate(commands):
        counts = _matches(argv, added) or _is_known(argv) or destroys(commands, at, line, folder)
        if counts and not _only_shows(argv) and not _matches(argv, exempt):
            steps.append(argv)
    return Irreversible(line, shell, steps) if steps else None


def _only_shows(argv: list[str]) -> bool:
    """A dry run, or a call for help. With a value after it, `-h` names a host."""
    options = (*_DRY_RUN, *_DRY_RUN_BY_PROGRAM.get(argv[0], ()))
    return argv[-1] == "-h" or has_argument(argv[1:], options)


def _matches(argv: list[str], phrases: Sequence[str]) -> bool:
    """Whether a command starts with one of the phrases."""
    # A phrase is split as a line is, so that `./bin/ship` matches itself.
    wanted = (command.argv for phrase in phrases for command in split_commands(phrase)[-1:])
    return any(program == argv[0] and starts_with(argv[1:], words) for program, *words in wanted)


def _is_known(argv: list[str]) -> bool:
    program, words = argv[0], _without_valued_options(argv)
    if "." in program:
        return bool(re.fullmatch(_SCRIPT, program))
    if program in (*_PACKAGE_MANAGERS, "mise", "turbo") and words[:1] in (["run"], ["run-script"]):
        return _has_verb(words[1:], _TASKS)
    if program in _PACKAGE_MANAGERS[1:] and words and _has_verb(words[1:], _verbs_of(words[0])):
        return True  # these also run a package's programs
    return _has_verb(words, _verbs_of(program))


def _verbs_of(program: str) -> str:
    return next((verbs for programs, verbs in _VERBS.items() if program in programs.split()), "")


def _has_verb(words: list[str], verbs: str) -> bool:
    return any(starts_with(words, verb.split()) for verb in verbs.split(", ") if verb)


def _without_valued_options(argv: list[str]) -> list[str]:
    kept, words = [], iter(argv[1:])
    for word in words:
        if word in _VALUED or word == _VALUED_BY_PROGRAM.get(argv[0]):
            next(words, None)
        else:
            kept.append(word)
    return kept
