"""Tells a run that its surroundings stopped from one that found fault with the work."""

import re

from gate_ledger.text.patterns import compile_lazily

_COMMON_PACKAGES = (
    "pytest\\w{0,20}|yaml|numpy|pandas|scipy|matplotlib|torch|requests|httpx|pydantic\\w{0,20}"
    "|django|flask|fastapi|sqlalchemy|psycopg2?|jsonschema|hypothesis|dotenv|boto3"
)
_OBSTACLES = (
    # A sandbox
    r"<sandbox_violations>|[Oo]peration not permitted|\bEPERM\b|[Rr]ead-only file system",
    r"sandbox(?:-exec: | denied)|bwrap: |Permission denied \(os error|EACCES: permission denied",
    # No network
    r"Could not resolve host|failed to lookup address|Temporary failure in name resolution",
    r"getaddrinfo (?:ENOTFOUND|EAI_AGAIN)|dial tcp: lookup ",
    # A service that is off
    r"(?:connect to the|[Ii]s the) [Dd]ocker (?:daemon|API)|valid Docker environment",
    r"DockerUnavailableException|Docker is either not running",
    r"Docker not found|service \S{1,80} is not running|Is the server running",
    r"(?i:SDK location not found|unable to locate a Java runtime)|JAVA_HOME is (?:not set|set to)",
    r"ConnectionNotEstablished|database for \S{1,80} couldn't be created|runner failed to initial",
    # The wrong machine or folder
    r"exec format error",
    r"^pattern \S{1,200}: lstat \S{1,200}: no such file|stat \S{1,300}: directory not found",
    # Something that is not installed
    r"Executable doesn't exist at|node_modules missing|Cannot find module '\S{0,300}node_modules",
    rf"No module named '(?:{_COMMON_PACKAGES})'",
    # A test that is written first imports what is missing itself, so test files do not count.
    r"^(?:\S{0,200}/)?(?!test)[\w-]{1,80}+(?<!_test)\.py:\d{1,6}: in <module>\n.{1,200}\n"
    r"E +ModuleNotFoundError: No module named '\w{1,80}'",
)
_OBSTACLE = compile_lazily("|".join(_OBSTACLES), re.MULTILINE)
_STOPS_PACKAGE = compile_lazily(r"--- FAIL: .{1,300}\n(panic: .{0,300}operation not permitted)")
_JUDGED = compile_lazily(
    r"\b[1-9]\d{0,8} pass|^ok\s|--- PASS|Assertion|^E +assert |Expected:|error(?:\[E| TS)\d"
    r"|SyntaxError|\.go:\d{1,6}:\d{1,6}: (?!open )",
    re.MULTILINE,
)


def obstacle_in(output: str) -> str | None:
    """The line that says what stopped a run, unless some of the work was judged all the same."""
    # Go runs each package apart, so those that passed say nothing of one that was stopped.
    stops = _STOPS_PACKAGE.findall(output)
    if stops and len(stops) == output.count("--- FAIL") and "[build failed]" not in output:
        return str(stops[0])[:200]
    if _JUDGED.search(output):
        return None
    for found in _OBSTACLE.finditer(output):
        start = output.rfind("\n", 0, found.end()) + 1
        line = output[start:].partition("\n")[0].strip()
        if "warn" not in line.lower():
            return line[:200]
    return None
