"""The plugin's skill, and the commands in it."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
SKILL = (ROOT / "plugin/skills/gate-ledger/SKILL.md").read_text(encoding="utf-8")
RECIPES = "".join(re.findall(r"(?s)```sh\n(.*?)```", SKILL)).splitlines()


def names_in(ledger):
    """What stands for each of the skill's placeholders."""
    names = ledger.sql("""
        select mode(repository) as REPOSITORY, mode(gate) as GATE, min(check_id) as CHECK_ID,
            median(checked_at)::date::varchar as DAY, 'disputed' as FATE
        from findings join gate_checks using (check_id) where blocking and fate = 'disputed'
    """).row(0, named=True)
    return names | {"REMEDY_ID": ledger.remedies().tables["remedies"]["remedy_id"][0]}


def filled(line, names):
    return re.sub("|".join(names), lambda name: names[name[0]], line)
