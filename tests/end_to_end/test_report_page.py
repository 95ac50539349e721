"""Opens the report as a file in a real browser: the Chromium or Chrome that is on the PATH."""

import random
import re
from datetime import datetime

import polars as pl
import pytest
from playwright.sync_api import expect

from gate_ledger.demo.writer import Transcript
from gate_ledger.estimates.rates import rate as rate_table
from gate_ledger.questions.commits.rates import commits_sentence
from gate_ledger.questions.stats.text import headline
from gate_ledger.render.wording import rate
from gate_ledger.report import as_page
from gate_ledger.text.counts import counted
from tests.end_to_end.browsing import DESK, PHONE, expect_count, one
from tests.steps import APPROVAL, FAULTS, review, run_tests

HOSTILE = "</script><img src=x onerror=alert(1)> <!-- {{7*7}}"
COUNT_BEHIND_EACH_LINK = """() => [...document.querySelectorAll("#overview a[data-count]")].map(
    (link) => {
        const [view, query] = link.hash.slice(1).split("?");
        const listed = LISTS[view].choose(new URLSearchParams(query));
        return [link.hash, Number(link.dataset.count), listed.length];
    })"""
OUT_OF_SIGHT = """() => [...document.querySelectorAll("main *")]
    .filter((one) => one.checkVisibility() && !one.closest(".track, svg g, select"))
    .filter((one) => one.getBoundingClientRect().right > innerWidth
        || (one.clientWidth && one.scrollWidth > one.clientWidth + 1))
    .map((one) => one.outerHTML.slice(0, 80))"""


@pytest.mark.parametrize("address", ["", "#?month=2026-05"])
def test_every_figure_leads_to_as_many_rows_as_it_counts(address, report, open_page):
    links = open_page(report, address).evaluate(COUNT_BEHIND_EACH_LINK)
    assert len(links) > 200
    assert [link for link in links if link[1] != link[2]] == []


def test_a_reader_on_a_phone_gets_from_advice_to_a_findings_evidence(demo, report, open_page):
    page = open_page(report, viewport=PHONE, has_touch=True)
    entry = page.locator(".top:visible .gate", has_text="were disputed").first
    gate = entry.get_attribute("data-gate")
    entry.get_by_role("link", name="disputed").tap()
    expect(page.locator("#entry .badge")).to_have_text("fix")
    page.locator("#rows a").first.tap()
    finding = demo.findings(gate=gate, fate="disputed").tables["findings"].row(0, named=True)
    expect(page.locator(".chosen")).to_be_in_viewport()
    expect(page.locator(".chosen blockquote")).to_have_text(finding["fate_evidence"])
    feedback = one(
        demo, f"select feedback from gate_checks where check_id = '{finding['check_id']}'"
    )
    assert page.locator("#view details pre").first.text_content() == feedback


def test_a_check_shows_the_push_that_went_over_it_and_what_it_missed(demo, report, open_page):
    shipped = one(demo, "select min(check_id) from gate_checks where shipped_at is not null")
    expect(open_page(report, f"#check?id={shipped}").locator("#view .alarm")).to_contain_text(
        "git push"
    )
    missed, late = demo.sql("select check_id, caught_by from gate_checks order by 2, 1").row(0)
    page = open_page(report, f"#check?id={missed}")
    page.locator("#view .alarm a").first.click()
    assert late in page.url
    expect(page.locator(f"#view .alarm a[href$='{missed}']")).to_be_visible()


def test_filters_narrow_the_list_and_their_address_can_be_sent(demo, report, open_page):
    page, conditions = open_page(report, "#checks"), []
    with_fate = "check_id in (select check_id from findings where fate = '{}')"
    for label, value, condition in [
        ("Repository", "shop", "repository = '{}'"),
        ("Decision", "NEEDS_REVISION", "decision = '{}'"),
        ("Fate of a finding", "fixed", with_fate),
        ("Gate", "code-reviewer", "gate = '{}'"),
        ("From", "2026-04-01", "checked_at::date >= '{}'"),
        ("Until", "2026-05-20", "checked_at::date <= '{}'"),
        ("Search", "TIMEOUT", "concat(title, feedback, request) ilike '%{}%'"),
    ]:
        control = page.locator("label").filter(has_text=re.compile(f"^{label}"))
        choices = control.locator("select")
        choices.select_option(value) if choices.count() else control.locator("input").fill(value)
        conditions.append(condition.format(value))
        count = one(demo, f"select count(*) from gate_checks where {' and '.join(conditions)}")
        expect_count(page, count)
    assert count
    expect_count(open_page(report, "#" + page.url.partition("#")[2]), count)
    page.get_by_label("Until", exact=True).fill("2020-01-01")
    expect(page.locator("#count")).to_have_text("Nothing matches these filters.")


def test_a_list_honours_the_month_and_keeps_it_on_the_way_to_a_check(demo, report, open_page):
    page = open_page(report, "#findings?month=2026-04")
    of_month = "select check_id from gate_checks where strftime(checked_at, '%Y-%m') = '2026-04'"
    expect_count(page, one(demo, f"select count(*) from findings where check_id in ({of_month})"))
    page.locator("#rows a").first.click()
    page.locator(".facts a").first.click()
    expect(page).to_have_url(re.compile(r"#checks\?month=2026-04&gate="))


def test_back_returns_to_the_same_place_in_a_long_list(report, open_page):
    page = open_page(report)
    page.get_by_role("link", name="Checks", exact=True).click()
    page.get_by_role("button", name="Show more").click()
    row = page.locator("#rows a").nth(80)
    row.click()
    expect(page.locator(".facts")).to_be_visible()
    page.go_back()
    expect(row).to_be_in_viewport()
    expect(row).to_be_focused()
    page.go_back()
    expect(page.locator(".verdict:visible")).to_be_visible()


def test_the_switch_shows_what_stats_says_of_one_repository(demo, report, open_page):
    page = open_page(report)
    whole = page.locator(".verdict:visible").text_content()
    for repository in demo.sql("select distinct repository from gate_checks")["repository"]:
        page.locator("#scope [name=repository]").select_option(repository)
        entries = page.locator(".top:visible .gate").evaluate_all(
            "(all) => all.map((one) => [one.dataset.gate, one.querySelector('p').textContent])"
        )
        scorecard = demo.stats(project=repository).tables["scorecard"]
        assert dict(entries) == dict(scorecard["gate", "reason"].rows())
        page.go_back()
        expect(page.locator(".verdict:visible")).to_have_text(whole)


def test_one_choice_narrows_the_whole_overview_and_is_kept_in_the_address(demo, report, open_page):
    page = open_page(report)
    page.locator("#scope [name=repository]").select_option("shop")
    page.locator("#scope [name=month]").select_option("2026-04")
    assert page.url.endswith("#?repository=shop&month=2026-04")
    page.reload()
    tables = demo.stats(project="shop", since="2026-04", until="2026-04").tables
    expect(page.locator(".verdict:visible")).to_contain_text(commits_sentence(tables["commits"]))
    expect(page.locator(".commits:visible .lead")).to_have_text(
        headline(tables["coverage"].row(0, named=True))
    )
    card = page.locator(".card", has_text="Which gates pass work at the first try?")
    rates = tables["first_pass"].filter(pl.col("total") >= 10).to_dicts()
    assert rates and set(card.locator(".narrowed .caption").all_text_contents()) == {
        f"{row['gate']}{rate(row)} · {row['count']} of {row['total']}" for row in rates
    }
    reviewers = page.locator(".reviewers:visible tbody tr").evaluate_all(
        "(rows) => rows.map(({ cells }) => [cells[0].textContent, Number(cells[1].dataset.value)])"
    )
    assert dict(reviewers) == dict(tables["gates"].filter(kind="reviews")["gate", "checks"].rows())
    scored = page.locator(".top:visible .narrowed .gate").evaluate_all(
        "(all) => all.map((one) => [one.dataset.gate, one.querySelector('.figures a')?.text])"
    )
    judging = tables["gates"].filter(~pl.col("never_judges"))["gate", "checks"].rows()
    assert {(gate, counted(checks, "check")) for gate, checks in judging} == {
        (gate, figure) for gate, figure in scored if "check" in (figure or "")
    }
    expect(page.locator("#missing:visible")).to_have_count(0)
    expect(page.locator(".remedy:visible", has_text="dashboard")).to_have_count(0)
    link = card.locator(".narrowed .total a").first
    count = link.text_content()
    link.click()
    expect_count(page, count)
    page.get_by_role("link", name="Overview").click()
    expect(page.locator("#scope [name=month]")).to_have_value("2026-04")


def test_under_a_month_each_sentence_about_all_months_says_so(demo, report, open_page):
    tables = demo.remedies().tables
    remedy_id = tables["remedies"]["remedy_id"][0]
    evidence = tables["evidence"].filter(remedy_id=remedy_id)
    month = evidence["occurred_at"].dt.strftime("%Y-%m")
    sessions = evidence.filter(month == month[0])["session_id"].n_unique()
    marks = "(all) => all.map((one) => getComputedStyle(one, '::before').content)"
    page = open_page(report, f"#?month={month[0]}")
    sentences = page.locator(":is(.remedy h3, .gate h4 + p, .top h2 + p):visible")
    assert set(sentences.evaluate_all(marks)) == {'"All months:"'}
    own = page.locator(f"#remedy-{remedy_id} [data-month]:visible")
    expect(own).to_contain_text(re.compile(f"In {month[0]}: .* in {sessions} session"))
    page.locator("#scope [name=month]").select_option("")
    assert set(sentences.evaluate_all(marks)) == {"none"}
    expect(own).to_have_count(0)


def test_the_page_works_out_the_same_intervals_as_the_ledger(report, open_page):
    chance, page = random.Random(1), open_page(report)
    for sessions in (1, 2, 3, 4, 9, 40, 600):
        for share in (0, 0.1, 0.5, 1):
            rows = [
                {"session": session, "hit": chance.random() < share}
                for session in range(sessions)
                for _ in range(chance.randint(1, 8))
            ]
            frame = pl.DataFrame(rows).rename({"session": "session_id"})
            [ours] = rate_table(frame, [], pl.col("hit")).to_dicts()
            its = page.evaluate("(rows) => rateOf(rows.filter((row) => row.hit), rows)", rows)
            assert its.pop("figure") == rate(ours) and its == pytest.approx(ours)


def test_the_choice_narrows_a_list_and_is_kept_on_the_way_to_a_receipt(demo, report, open_page):
    page = open_page(report, "#commits?tests=passed")
    page.locator("#scope [name=repository]").select_option("shop")
    expect_count(page, demo.commits(project="shop", tests="passed").tables["commits"].height)
    page.locator("#rows a").first.click()
    page.get_by_role("link", name="Overview").click()
    expect(page.locator("#scope [name=repository]")).to_have_value("shop")


def test_only_text_that_there_was_is_said_to_be_left_out(ledger_of, open_page, monkeypatch):
    log = Transcript()
    log.call("Agent", {"subagent_type": "code-reviewer", "prompt": ""}, APPROVAL)
    run_tests(log, passes=True)
    log.stop_hook("chime.sh")
    ledger = ledger_of(log)
    assert {"", "pytest"} <= set(ledger.sql("select request from gate_checks")["request"])
    expect(open_page(ledger.report()).locator("#notes")).to_have_text(
        "Not listed: 1 run of hooks that never block, which are in no total."
    )
    monkeypatch.setattr(as_page, "MOST_MEGABYTES", 0.01)
    page = open_page(ledger.report(), "#checks")
    expect(page.locator("#notes")).to_contain_text(
        ": the full text of 1 review, the output of 1 other check. "
    )
    page.locator("#rows a").first.click()
    expect(page.locator("#view").get_by_text("This was left out")).to_have_count(1)


def test_the_flaky_card_points_to_a_remedy_of_the_chosen_month(ledger_of, open_page):
    logs = [Transcript(f"s{day}", start=datetime(2026, 3, day)) for day in (2, 3, 4)]
    for log in logs:
        log.prompt(f"Fix part {log.session_id}")
        run_tests(log, passes=False)
        run_tests(log, passes=True)
    later = Transcript("later", start=datetime(2026, 4, 1))
    run_tests(later, passes=True)
    page = open_page(ledger_of(*logs, later).report(), "#?month=2026-04")
    card = page.locator("section.card", has_text="Is it flaky?")
    expect(card).to_be_hidden()
    page.locator("#scope [name=month]").select_option("2026-03")
    card.get_by_role("link", name="See the remedy").click()
    expect(page.locator(".remedy.chosen")).to_be_focused()
    assert "month=2026-03" in page.url


def test_a_choice_that_holds_nothing_shows_no_figure(report, open_page):
    page = open_page(report, "#?month=2020-01")
    expect(page.locator("#nothing")).to_be_visible()
    expect(page.locator("#overview a:visible")).to_have_count(0)


def test_a_change_is_copied_by_keyboard_and_leads_to_its_evidence(demo, report, open_page):
    remedy = demo.remedies().tables["remedies"].filter(status="open").row(-1, named=True)
    page = open_page(report, f"#?remedy={remedy['remedy_id']}")
    card = page.locator(".remedy.chosen")
    expect(card.locator(".paste")).to_contain_text(remedy["change_file"])
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(card.get_by_role("status")).to_have_text("Copied.")
    page.evaluate("document.body.append(document.createElement('textarea'))")
    page.locator("textarea").press("ControlOrMeta+v")
    expect(page.locator("textarea")).to_have_value(remedy["change"])
    card.get_by_role("link", name="Read the evidence").click()
    expect(page.locator("#rows li").first).to_be_visible()


def test_reviewers_sort_by_any_column_with_the_unknown_last(report, open_page):
    table = open_page(report).locator(".reviewers:visible")
    for is_descending in (True, False):
        table.get_by_role("button", name="dollars").click()
        cells = table.locator("td:last-child").evaluate_all(
            "(cells) => cells.map((one) => one.dataset.value ?? null)"
        )
        known = [float(cell) for cell in cells if cell]
        assert len(set(known)) > 1 and known == sorted(known, reverse=is_descending)
        assert set(cells[len(known) :]) == {None}


def test_it_works_by_keyboard_and_defines_its_words(report, open_page):
    page = open_page(report)
    page.locator(".commits:visible .figures a").last.focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("[popover]:visible")).to_contain_text("blocked the work")
    for key in ("Escape", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#chips")).to_have_text("shipped while open ×")
    expect(page.locator("#view h1")).to_be_focused()


@pytest.mark.parametrize("viewport", [PHONE, DESK], ids=["phone", "desk"])
@pytest.mark.parametrize("theme", ["light", "dark"])
def test_nothing_is_cut_off_in_any_view(viewport, theme, demo, report, open_page, tmp_path):
    check_id = one(demo, "select min(check_id) from findings")
    for number, address in enumerate(["", "#checks", "#findings", f"#check?id={check_id}"]):
        page = open_page(report, address, viewport, color_scheme=theme)
        page.screenshot(path=tmp_path / f"{number}.png")  # for a person to look at
        page.evaluate("document.querySelectorAll('details').forEach((one) => one.open = true)")
        assert page.evaluate(OUT_OF_SIGHT) == []
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (int(re.search(r"\d+", background)[0]) < 50) == (theme == "dark")


def test_the_top_can_be_read_with_no_script(report, open_page):
    page = open_page(report, java_script_enabled=False)
    expect(page.locator(".gate:visible").first).to_contain_text("drop")
    expect(page.locator("#scope select").first).to_be_hidden()


LONG_FAULT = "The cart has a race\tcondition " + "when two tabs pay at once " * 10 + "on Sundays."
MARKED_UP = f"""## Review of `List<String>`

Verdict: REQUEST CHANGES, because {"the totals are wrong and " * 10}nothing tests them.

### Critical
1. **Lost update** in cart\\_total &lt;here&gt;: {LONG_FAULT}
2. See [the guide](https://example.com/g) and ![a chart](https://example.com/c.png) on __init__.

| File | Fault |
|---|---|
| cart.py | <img src="https://example.com/i.png"> |

```python
total = price ** 2 ** n
```
"""


def test_reviews_are_readable_whole_searchable_and_inert(ledger_of, open_page):
    log = Transcript()
    review(log, MARKED_UP, "Review the cart")
    finding = '{"title": "A condition starts a race", "body": "It says \\"no\\".\\nTwice."}'
    review(log, f'{{"findings": [{finding}]}}', "Review the shop")
    run_tests(log, passes=False)
    run_tests(log, passes=True)
    ledger = ledger_of(log)
    page = open_page(ledger.report(), "#checks")
    for query, count in [
        ("race condition", 2),
        ('"race condition"', 1),
        ("“Race condition” sundays", 1),
        ("‘race condition’", 1),
        ('"condition race"', 0),
        ('"lost update in cart_total', 1),
        ("", 4),
    ]:
        page.get_by_role("searchbox").fill(query)
        expect_count(page, count)

    page.get_by_role("link", name="Review the cart").click()
    prose = page.locator(".card > .prose").first
    expect(prose.locator("h4")).to_have_text(["Review of List<String>", "Critical"])
    expect(prose.locator("strong")).to_have_text("Lost update")
    expect(prose).to_contain_text("in cart_total <here>")
    expect(prose).to_contain_text("the guide (https://example.com/g) and a chart on __init__.")
    expect(prose.locator("td").last).to_have_text('<img src="https://example.com/i.png">')
    expect(prose.locator("pre")).to_have_text("total = price ** 2 ** n")
    expect(page.locator(".prose :is(a, img)")).to_have_count(0)
    expect(page.locator(".facts q")).to_contain_text("nothing tests them.")

    page.go_back()
    page.get_by_role("link", name="Review the shop").click()
    expect(prose.locator("dd dd p")).to_contain_text(['It says "no".', "Twice."])

    page.go_back()
    page.locator("#rows li", has=page.locator(".rerun")).locator("a").click()
    expect(page.locator(".facts .rerun")).to_have_text("rerun")
    expect(page.locator(".facts blockquote")).to_contain_text("With no change to the work")


def test_a_print_has_what_was_folded_in_dark_ink_and_says_where_a_list_ends(report, open_page):
    page = open_page(report, color_scheme="dark")
    closed = "document.querySelectorAll('details:not([open])').length"
    before = page.evaluate(closed)
    page.evaluate(f"addEventListener('beforeprint', () => {{ window.closedInPrint = {closed} }})")
    page.pdf()
    assert before > 0 == page.evaluate("closedInPrint")
    assert page.evaluate(closed) == before
    page = open_page(report, "#checks", color_scheme="dark")
    page.emulate_media(media="print")
    expect(page.locator("body")).to_have_css("color", "rgb(31, 41, 51)")
    expect(page.get_by_text("These are the first 50 of")).to_be_visible()


def test_text_from_logs_stays_text_and_no_text_has_none(ledger_of, open_page):
    log = Transcript(cwd=f"/work/{HOSTILE.replace('/', '')}")
    fault = f"{FAULTS['OMISSION']} {HOSTILE}"
    review(log, f"Verdict: REQUEST CHANGES\n\n### Critical\n1. {fault}", f"Review {HOSTILE}")
    ledger = ledger_of(log)
    for no_text in (False, True):
        page = open_page(ledger.report(no_text=no_text), "#findings")
        page.locator("#rows a").click()
        expect(page.locator(".chosen .badge")).to_be_visible()
        assert (HOSTILE in page.locator("#view").text_content()) != no_text
        assert page.locator("img").count() == 0
