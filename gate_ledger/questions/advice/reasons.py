"""The sentence that gives a gate's figures as the reason for its advice."""

from math import ceil

from gate_ledger.questions.advice.evidence import GateFigures
from gate_ledger.questions.advice.rules import Ground
from gate_ledger.text.counts import counted, times


def reason(gate: GateFigures, ground: Ground) -> str:
    clauses = [_why(gate, ground), _bypasses(gate), _misses(gate), _cost(gate)]
    sentence = "; ".join(filter(None, clauses))
    return f"{sentence[0].upper()}{sentence[1:]}."


def _why(gate: GateFigures, ground: Ground) -> str:
    match ground:
        case Ground.FAILING:
            return _failures(gate)
        case Ground.NOISY:
            return _noise(gate)
        case Ground.SLOW:
            each = _duration(gate.median_minutes or 0)
            return f"never blocked in {counted(gate.checks, 'run')}, and usually takes {each}"
        case Ground.IDLE:
            return f"no fix is seen from {counted(gate.checks, 'check')}, {_rarity(gate)}"
        case Ground.REDUNDANT:
            fixed = counted(gate.fixed, "fixed finding")
            return f"other gates also made its {fixed}, {_rarity(gate)}"
        case Ground.STOPPED:
            return f"what was wrong with it has stopped; in all, it {_blocks(gate)}"
        case _:
            return _what_it_did(gate)


def _failures(gate: GateFigures) -> str:
    failed = gate.evidence.failures
    if gate.silent_passes:
        return f"failed to run {times(failed.count)}"
    return f"failed to run {failed.count:,} of {failed.total:,} times"


def _noise(gate: GateFigures) -> str:
    noise = gate.evidence.noise
    if noise.total == gate.blocking:
        what = f"its {noise.total:,} blocking findings were disputed"
    else:
        whole = f"its {noise.total:,} objections" if gate.blocking else "those"
        what = f"{whole} were dismissed or unanswered"
    return f"blocked {times(gate.blocked)}, and {noise.count:,} of {what}"


def _rarity(gate: GateFigures) -> str:
    at_most = ceil(100 * gate.evidence.possible_own_catches.bounds[1])
    return f"so it alone would catch a fault in at most {at_most}% of checks"


def _what_it_did(gate: GateFigures) -> str:
    if not gate.decided and not gate.findings:
        return f"no verdict is known for its {counted(gate.checks, 'check')}"
    blocks = _blocks(gate)
    if gate.findings and gate.shows_fixes and not gate.is_person:
        return f"{blocks}, and {_fates(gate)}"
    if not gate.blocked or not gate.shows_fixes:
        return blocks
    catches = gate.blocks_fixed
    if gate.blocked == 1:
        return f"{blocks}, and {'a' if catches else 'no'} fix was seen"
    outcome = f"a fix followed {times(catches)}" if catches else "no fix was seen"
    return f"{blocks}, and {outcome}"


def _blocks(gate: GateFigures) -> str:
    """How often it blocked. Checks with no verdict, or meant to fail, are never told as passes."""
    if not gate.decided:
        return "gave no clear verdict"
    if gate.silent_passes and gate.blocked:
        return f"blocked {times(gate.blocked)}"
    if gate.expected == gate.decided:
        return f"failed only on purpose, {times(gate.expected)}"
    checks = counted(gate.decided - gate.expected, "check")
    more = {
        "failed on purpose": gate.expected,
        "failed to run": gate.failed,
        "had no verdict": gate.no_verdict,
    }
    if said := [f"{count:,} more {what}" for what, count in more.items() if count]:
        checks += f" ({', '.join(said)})"
    if gate.blocked:
        return f"blocked {gate.blocked:,} of {checks}"
    return f"did not block in {checks}"


def _fates(gate: GateFigures) -> str:
    findings = counted(gate.findings, "finding")
    if gate.unknown_fates == gate.findings:
        return f"the logs do not show what came of its {findings}"
    at_least = "at least " if gate.unknown_fates else ""
    known = {"fixed": gate.fixed, "disputed": gate.disputed}
    fates = " and ".join(f"{count:,} got {fate}" for fate, count in known.items() if count)
    return f"of {findings} {at_least}{fates}" if fates else f"no fix is seen for its {findings}"


def _bypasses(gate: GateFigures) -> str:
    return f"skipped {times(gate.bypassed)} with --no-verify" if gate.bypassed else ""


def _misses(gate: GateFigures) -> str:
    if not gate.misses:
        return ""
    return f"at least {gate.misses:,} of its passes failed later, in CI or review"


def _cost(gate: GateFigures) -> str:
    if gate.is_person:
        return "" if gate.median_wait is None else f"median wait {_duration(gate.median_wait)}"
    parts = []
    if gate.cost_usd is not None and gate.cost_usd >= 0.005:
        dollars = f"${gate.cost_usd:,.{0 if gate.cost_usd >= 10 else 2}f}"
        if gate.priced_checks < gate.checks:
            dollars += f" for {gate.priced_checks:,} of its checks"
        parts.append(f"at least {dollars}" if gate.cost_is_lower_bound else dollars)
    if gate.minutes is not None and gate.minutes >= 1:
        minutes = counted(round(gate.minutes), "minute")
        parts.append(f"at least {minutes}" if gate.minutes_is_lower_bound else minutes)
    return " and ".join(parts)


def _duration(minutes: float) -> str:
    if minutes < 1.5:
        return counted(round(minutes * 60), "second")
    return counted(round(minutes), "minute")
