"""Answers that are no review, and reviews in prose, Japanese and Chinese."""

import json
from datetime import datetime

import pytest

from gate_ledger.classify.rules import apply_rules
from gate_ledger.records.checks import Answer, Check, Gate
from gate_ledger.records.vocabulary import AnswerState, GateType, Judge

PASS, REJECT, ERROR, NONE = "APPROVED", "NEEDS_REVISION", "API_ERROR", "NO_VERDICT"
NIT = "\n\n### Nits\n- Rename `qty`."


def decision_of(text, is_cut=False):
    check = Check(
        check_id="c",
        tool_use_id="t",
        agent_id=None,
        gate=Gate("reviewer", GateType.CODE, Judge.MODEL, "a test"),
        checked_at=datetime(2026, 1, 1),
        title="",
        request="",
        answer=Answer(AnswerState.ANSWERED, text, is_cut=is_cut),
    )
    apply_rules(check)
    return check.label.decision


@pytest.mark.parametrize(
    ("text", "decision"),
    [
        ("I couldn't access the patch, as the sandbox denies it.\nVerdict: PASS", ERROR),
        ("The diff file could not be read.\n\nNo issues found.", ERROR),
        ("Verdict: FAIL\nI don't have access to the repository.", ERROR),
        (json.dumps({"verdict": "approve", "summary": "Unable to read the diff."}), ERROR),
        ("差分を取得できませんでした。問題はありません。", ERROR),
        ("我无法读取这次的 diff。未发现问题。", ERROR),
        ("Not logged in · Please run /login", ERROR),
        ("You are not signed in. Run `critic login` first.", ERROR),
        ("OpenAI Codex v1\nuser\nReview it\nReconnecting... 2/5 (401 Unauthorized)", ERROR),
        ("Error: Reached max turns (8)", NONE),
        ("NOTE: this agent stopped at its 9-turn limit.\n\nNo issues so far.", NONE),
        (json.dumps({"type": "result", "subtype": "error_max_turns"}), NONE),
        ("The parser looks good. Now let me check `cart.py`:", NONE),
        ("No response requested.", NONE),
        ("Second review launched (bg)", NONE),
        ("### Overall rating\nPass", PASS),
        ("Verdict: ACCURATE", PASS),
        ("I found 3 critical inconsistencies in the manual.", REJECT),
        ("Nothing survived as a finding.", PASS),
        ("It fits the design. Proceed.", PASS),
        ("**Issue 1: The JSON output is broken**", REJECT),
        ("## Findings\n1. The stack is kept. Concrete failure: a guest sees a cart.", REJECT),
        ("I could not get the diff, so I read the files.\n\nNo issues found.", PASS),
        ("Verdict: APPROVED\nThe diff is empty for the docs.", PASS),
        ("I could not run the tests.\n\nNo issues found.", PASS),
        ('It prints "Error: could not read the diff." as asked.\n\nLGTM', PASS),
        ("I hit my turn limit.\n### Critical\n- The token is never checked", REJECT),
    ],
)
def test_a_reviewer_that_did_not_see_it_all_gives_no_pass(text, decision):
    assert decision_of(text) == decision


def test_minor_findings_do_not_pass_a_review_whose_end_was_not_logged():
    assert (decision_of(NIT), decision_of(NIT, is_cut=True)) == (PASS, "UNKNOWN")


@pytest.mark.parametrize(
    "fault",
    [
        "The export crashes on an empty cart.",
        "With this route any user can read the orders of another.",
        "空の入力でクラッシュします。",
        "并发写入会导致数据丢失。",
    ],
)
def test_a_fault_in_prose_is_not_passed_for_the_nits_beside_it(fault):
    assert decision_of(fault + NIT) != PASS
    assert decision_of(f"{NIT}\n\n{fault}") != PASS


@pytest.mark.parametrize(
    ("text", "decision"),
    [
        ("## 総合評価：要修正", REJECT),
        ("判定：承認できません", REJECT),
        ("結論：修正後にマージ可能", REJECT),
        ("【判定】マージ可能", PASS),
        ("### 重大な問題\n- トークンを検証していない\n### 軽微な指摘\n- 変数名", REJECT),
        ("### 重大な問題\n特になし\n### 軽微な指摘\n- 変数名が短すぎる", PASS),
        ("### 重要度：高\n- トークンを検証していない", REJECT),
        ("1. **【必須】** 境界値の扱いが逆です", REJECT),
        ("修正が必要な箇所はありません。問題は見当たりません。", PASS),
        ("重大な問題はありませんが、境界値は修正する必要があります。", REJECT),
        ("评审结论：驳回", REJECT),
        ("审查通过。", PASS),
        ("结论：修复后可以合并", REJECT),
        ("### 必须修复\n- 连接没有关闭\n### 优化建议\n- 改个名字", REJECT),
        ("未发现严重问题。", PASS),
        ("命名没有问题，但存在一个严重漏洞。", REJECT),
    ],
)
def test_japanese_and_chinese_reviews(text, decision):
    assert decision_of(text) == decision


@pytest.mark.parametrize(("score", "decision"), [(0.85, REJECT), (90, REJECT), (0.6, "UNKNOWN")])
def test_a_finding_in_json_with_no_severity_goes_by_its_score(score, decision):
    report = {"findings": [{"title": "The lock is taken too late", "confidence": score}]}
    assert decision_of(json.dumps(report)) == decision


@pytest.mark.parametrize("text", ["結論：通過率の計算が逆です", "判定：合格ラインが逆です"])
def test_a_word_that_only_starts_like_a_verdict_is_none(text):
    assert decision_of(text) == "UNKNOWN"
