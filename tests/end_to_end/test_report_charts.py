"""The report's charts over time, in a real browser."""

from playwright.sync_api import expect

from tests.end_to_end.browsing import PHONE, expect_count


def test_a_chart_leads_by_keyboard_to_a_receipt_and_the_run_behind_it(demo, report, open_page):
    commit = demo.commits(tests="failed").tables["commits"].row(0, named=True)
    page = open_page(report)
    chart = page.locator("[data-chart=commits]:visible")
    chart.locator("a").first.focus()
    names = chart.locator("a").evaluate_all("(all) => all.map((one) => one.ariaLabel)")
    assert [name[:18] for name in names] == sorted(name[:18] for name in names)
    for _ in range(next(place for place, name in enumerate(names) if "failed" in name)):
        page.keyboard.press("ArrowRight")
    expect(chart.locator(".readout")).to_contain_text("tests failed: 1 of")
    page.keyboard.press("Enter")
    page.get_by_role("link", name=commit["subject"]).click()
    expect(page.locator(".receipt")).to_contain_text("Tests failed: pytest")
    page.locator("#view .list a").first.click()
    assert commit["tests_check_id"] in page.url


def test_the_commits_chart_counts_those_in_scope_and_leads_to_them(demo, report, open_page):
    page = open_page(report, "#?repository=shop&month=2026-06", PHONE, has_touch=True)
    points = page.locator("[data-chart=commits]:visible a")
    points.first.wait_for()
    found = points.evaluate_all(
        """(all) => all.map((one) => [
            Number(one.ariaLabel.match(/: (\\d+) of/)[1]),
            chosenCommits(new URLSearchParams(one.hash.split("?")[1])).length,
        ])"""
    )
    commits = demo.commits(project="shop", since="2026-06-01", until="2026-06-30").tables["commits"]
    assert all(said == listed for said, listed in found)
    assert sum(said for said, _ in found) == commits.height
    points.first.tap()
    expect_count(page, found[0][0])


def test_a_remedys_point_shows_its_figures_and_leads_to_its_occurrences(demo, report, open_page):
    page = open_page(report)
    chart = page.locator("[data-chart=remedy]:visible").first
    tables = demo.remedies(chart.get_attribute("data-remedy")).tables
    day, times, opportunities = tables["days"].row(0)
    chart.locator("a").first.hover()
    expect(chart.locator(".readout")).to_have_text(
        f"{day}: {times} times in {opportunities} opportunities"
    )
    chart.locator("a").first.click()
    expect_count(page, (tables["evidence"]["occurred_at"].dt.date() == day).sum())


def test_the_trend_follows_the_chosen_repository(demo, report, open_page):
    page = open_page(report, "#?repository=shop")
    months = demo.stats(project="shop").tables["first_pass_by_month"].filter(kind="reviews")
    first = next(month for month in months.to_dicts() if month["total"] >= 10)
    page.locator("[data-chart=trend] a").first.focus()
    expect(page.locator("[data-chart=trend] .readout")).to_contain_text(
        f"{first['count']} of {first['total']} first tries"
    )
    page.keyboard.press("Enter")
    expect_count(page, first["total"])


def test_the_trend_runs_from_left_to_right(report, open_page):
    points = open_page(report).locator("[data-chart=trend]:visible a")
    points.first.wait_for()
    placed = points.evaluate_all("(all) => all.map((one) => [one.offsetLeft, one.ariaLabel])")
    assert [name[:7] for _, name in sorted(placed)] == [f"2026-0{month}" for month in "3456"]
