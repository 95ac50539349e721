"""Finds the ledger, and reads the user's and the project's settings."""

import codecs
import json
import math
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from gate_ledger.errors import LedgerError

APP = "gate-ledger"
FILE_NAME = "gate-ledger.toml"
# Private. It names the session's folder to the background update, which works in another.
FOLDER_VARIABLE = "_GATE_LEDGER_FOLDER"
# A cloned repository must not decide where text is sent or what is run.
_PROJECT_KEYS = {"gate", "constraints", "irreversible", "remedies"}
_TYPES = {"object": dict, "array": list, "string": str, "boolean": bool}
_PACKAGE = Path(__file__).parent

AnyPath = str | os.PathLike[str]
Settings = dict[str, Any]


class Config(NamedTuple):
    user_file: Path
    user: Settings
    project_file: Path | None
    project: Settings
    mistakes: tuple[str, ...] = ()  # those that the guard went on in spite of

    @property
    def user_gates(self) -> list[Settings]:
        return list(self.user.get("gate", []))

    @property
    def gates(self) -> list[Settings]:
        return [*self.user_gates, *self.project.get("gate", [])]

    @property
    def ignored_remedies(self) -> set[str]:
        lists = (each.get("remedies", {}).get("ignore", []) for each in (self.user, self.project))
        return {name.strip().lower() for names in lists for name in names}

    @property
    def prices(self) -> list[Settings]:
        prices: list[Settings] = self.user.get("price", [])
        # TOML has `nan`, which passes every bound that a schema can set.
        if any(isinstance(v, float) and math.isnan(v) for price in prices for v in price.values()):
            raise LedgerError(f"{self.user_file}: price: nan is not a number of dollars.")
        return prices

    @property
    def constraints(self) -> Settings:
        """`terms` and `text` for the working folder. Each that its project sets wins."""
        return {**self.user.get("constraints", {}), **self.project.get("constraints", {})}

    def terms_by_folder(self, other_project_files: Iterable[str]) -> dict[str, list[str]]:
        """The constraint terms of each project that sets them, and the user's under ""."""
        others = (file for file in map(Path, other_project_files) if file.is_file())
        projects = {str(file.parent): read_project_file(file) for file in others}
        if self.project_file:
            projects[str(self.project_file.parent)] = self.project
        return {"": []} | {
            folder: settings["constraints"]["terms"]
            for folder, settings in ({"": self.user} | projects).items()
            if "terms" in settings.get("constraints", {})
        }


def data_folder() -> Path:
    from platformdirs import user_data_path

    return user_data_path(APP, appauthor=False)


def user_config_file() -> Path:
    """The usual place, found without platformdirs, which the guard's quick path cannot afford."""
    usual = {
        "win32": os.environ.get("LOCALAPPDATA") or "~/AppData/Local",
        "darwin": "~/Library/Application Support",
    }
    folder = os.environ.get("XDG_CONFIG_HOME") or usual.get(sys.platform, "~/.config")
    return Path(folder).expanduser() / APP / FILE_NAME


def ledger_path(given: AnyPath | None) -> Path:
    chosen = given or os.environ.get("GATE_LEDGER_PATH") or data_folder() / "ledger.duckdb"
    return Path(chosen).expanduser().resolve()


def load_config(given: AnyPath | None = None) -> Config:
    """The settings in the user's file, or `given`, and in the nearest project file."""
    return _load(given, Path(os.environ.get(FOLDER_VARIABLE) or "."), _read_checked)


def load_usable_config(given: AnyPath | None, folder: Path) -> Config:
    """For the guard, which no mistake may stop: all settings but those that are at fault.

    It cannot wait for jsonschema, so only keys, types and choices are checked.
    """
    mistakes = []

    def read_usable(path: Path, is_projects: bool) -> Settings:
        try:
            schema = config_schema()
            written = _with_choices_in_lower_case(read_toml(path), schema)
            usable: Settings = _part_that_fits(written, schema)
            if is_projects:
                _refuse_own_keys(usable, path)
        except LedgerError as error:
            mistakes.append(str(error))
            return {}
        if usable != written:
            mistakes.append(f"{path} has an unknown key or a wrong value.")
        return usable

    return _load(given, folder, read_usable)._replace(mistakes=tuple(mistakes))


def read_project_file(path: Path) -> Settings:
    return _read_checked(path, is_projects=True)


def _load(given: AnyPath | None, folder: Path, read: Callable[[Path, bool], Settings]) -> Config:
    user_file = Path(given).expanduser() if given else user_config_file()
    user = read(user_file, False) if given or os.path.exists(user_file) else {}  # noqa: PTH110
    folder = folder.resolve()
    nearby = (parent / FILE_NAME for parent in (folder, *folder.parents))
    project_file = next((file for file in nearby if os.path.isfile(file)), None)  # noqa: PTH113
    if project_file is None or project_file == user_file.resolve():
        return Config(user_file, user, None, {})
    return Config(user_file, user, project_file, read(project_file, True))


def _read_checked(path: Path, is_projects: bool) -> Settings:
    schema = config_schema()
    settings: Settings = _with_choices_in_lower_case(read_toml(path), schema)
    validate(settings, schema, path)
    if is_projects:
        _refuse_own_keys(settings, path)
    return settings


def _refuse_own_keys(settings: Settings, project_file: Path) -> None:
    forbidden = sorted(set(settings) - _PROJECT_KEYS)
    if "except" in settings.get("irreversible", ()):
        forbidden.append("irreversible.except")
    if forbidden:
        raise LedgerError(
            f"{project_file}: a project's file may not set {', '.join(forbidden)}. "
            f"Move that to your own file, {user_config_file()}."
        )


def read_text(path: Path) -> str:
    """The text of a file that a person saved, in whichever encoding their editor chose."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise LedgerError(f"Could not read {path}: {error.strerror}.") from None
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise LedgerError(f"{path} is not UTF-8 or UTF-16 text. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_toml(path: Path) -> Settings:
    import tomllib

    try:
        return tomllib.loads(read_text(path))
    except ValueError as error:
        raise LedgerError(f"{path} is not valid TOML: {error}.") from None
    except RecursionError:
        raise LedgerError(f"{path} is nested too deeply to read.") from None


def validate(settings: Settings, schema: Settings, path: Path) -> None:
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    error = best_match(Draft202012Validator(schema).iter_errors(settings))
    if error is None:
        return
    steps = (f"#{step + 1}" if isinstance(step, int) else step for step in error.absolute_path)
    message = error.message
    if error.validator == "additionalProperties" and isinstance(error.schema, dict):
        known = error.schema["properties"]
        unknown = ", ".join(sorted(set(error.instance) - set(known)))
        message = f"unknown key {unknown}. The keys here are: {', '.join(known)}"
    raise LedgerError(f"{path}: {' '.join(steps) or 'top level'}: {message}.")


def config_schema() -> Settings:
    schema: Settings = json.loads((_PACKAGE / "config.schema.json").read_bytes())
    gate = json.loads((_PACKAGE / "gates" / "gate.schema.json").read_bytes())
    schema["properties"]["gate"]["items"] = gate
    return schema


def _part_that_fits(value: Any, schema: Settings) -> Any:
    """The value without the unknown keys, wrong types and wrong choices inside it."""
    if isinstance(value, dict):
        known = schema.get("properties", {})
        fitting = (key for key in value if key in known and _fits(value[key], known[key]))
        return {key: _part_that_fits(value[key], known[key]) for key in fitting}
    if isinstance(value, list):
        each = schema.get("items", {})
        return [_part_that_fits(item, each) for item in value if _fits(item, each)]
    return value


def _fits(value: Any, schema: Settings) -> bool:
    if "enum" in schema:
        return value in schema["enum"]
    return isinstance(value, _TYPES.get(schema.get("type", ""), object))


def _with_choices_in_lower_case(value: Any, schema: Settings) -> Any:
    """The value with each choice from a fixed list in lower case. All else stays as typed."""
    if isinstance(value, dict):
        known = schema.get("properties", {})
        return {k: _with_choices_in_lower_case(v, known.get(k, {})) for k, v in value.items()}
    if isinstance(value, list):
        return [_with_choices_in_lower_case(item, schema.get("items", {})) for item in value]
    is_choice = isinstance(value, str) and value.lower() in schema.get("enum", ())
    return value.lower() if is_choice else value
