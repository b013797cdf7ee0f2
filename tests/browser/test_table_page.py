from helpers import faces, sql
from playwright.sync_api import expect

import craps_sql


def bet(page, name, chip, on_table):
    page.get_by_role("radio", name=chip, exact=True).check()
    page.locator(f'button[value="{name}"]').click()
    expect(page.locator("#on-table")).to_have_text(on_table)


def roll(page, said):
    page.get_by_role("button", name="Roll the dice").click()
    expect(page.locator("#last-roll")).to_contain_text(said)


def test_a_game_is_played_explained_and_outlasts_a_restart(page, look, server, command):
    with craps_sql.connect() as db:
        dice = faces(6, 9, (4, 4), 6)
        craps_sql.create_simulation(db, rules="casino", dice=dice, name="Played by hand")
        craps_sql.add_player(db, 1, "Ann", 300)
    page.goto("/")
    bet(page, "pass line", "$10", "$10")
    roll(page, "the point is 6")
    bet(page, "pass odds", "$25", "$35")
    bet(page, "come", "$5", "$40")
    roll(page, "travels to come 9")
    bet(page, "come odds 9", "$10", "$50")
    bet(page, "hard 8", "$1", "$51")
    bet(page, "field", "$5", "$56")
    bet(page, "place 8", "$5", "$61")
    page.get_by_label("Amount on place 8").fill("12")
    page.keyboard.press("Enter")
    expect(page.locator("#on-table")).to_have_text("$68")
    roll(page, "Ann wins $14 on place 8")
    page.locator('button[value="place 5"]').hover()
    expect(page.get_by_text("pays 7 to 5. House edge 4.00%").first).to_be_visible()
    page.evaluate("scrollTo(0, 0)")
    for part in ".felt", "#roll", "#last-roll":
        expect(page.locator(part)).to_be_in_viewport(ratio=1, timeout=2000)
    look("table-playing")

    server.restart()
    page.reload()
    expect(page.locator("#cash")).to_have_text("$255")
    page.get_by_role("form", name="hard 8").get_by_role("button", name="Take down").click()
    page.get_by_role("form", name="place 8").get_by_role("button", name="Call off").click()
    expect(page.locator('[data-bet="place 8"]')).to_contain_text("OFF")
    roll(page, "Ann wins $30 on pass odds")
    assert sql("craps.db", "SELECT bankroll_cents FROM players") == [(33100,)]
    assert command("verify").status == 0


def test_a_newcomer_can_play_from_the_keyboard(page, look):
    page.goto("/")
    look("table-empty")
    page.get_by_role("radio", name="$10", exact=True).press("ArrowRight")
    page.locator("#amount").press("Enter")
    page.locator("#spot-pass-line").press("Enter")
    expect(page.locator("#spoken")).to_contain_text("Player bets $25 on pass line")
    expect(page.locator("#spot-pass-line")).to_be_focused()
    page.locator("#spot-come").press("Space")
    expect(page.get_by_role("alert")).to_contain_text("only while a point is on")
    page.locator("#roll").press("Enter")
    expect(page.locator("#spoken")).to_contain_text("Player rolls")
    assert sql("craps.db", "SELECT bet_type, bet_amount_cents FROM bets") == [("pass line", 2500)]


def test_a_new_table_may_have_other_rules(page, look):
    page.goto("/")
    for rules in "simplified", "crapless":
        page.get_by_text("Start a new table", exact=True).click()
        page.get_by_label("Rules", exact=True).select_option(rules)
        page.get_by_label("Smallest bet").fill("15")
        page.get_by_role("button", name="Start the new table").click()
        expect(page.get_by_text(f"these rules: {rules}")).to_be_visible()
        bet(page, "pass line", "$15", "$15")
        look(f"table-{rules}")
    page.get_by_text("More bets").click()
    bet(page, "fire", "$1", "$16")
    page.get_by_text("Start a new table", exact=True).click()
    look("table-more")
