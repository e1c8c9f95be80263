"""The playground in headless Chromium, against real servers."""

import json
import os
import re

from playwright.sync_api import expect

from tests.programs import output, program
from tests.servers import Server


def slot(page, name, part=".value"):
    return page.locator(f'[data-slot="{name}"] {part}')


def say(page, text):
    count = page.locator("#log li").count()
    page.get_by_label("User says").fill(text)
    page.keyboard.press("Enter")
    expect(page.locator("#log li")).to_have_count(count + 1)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def session_path(page):
    return re.search(r"/v1/sessions/[\w-]+", page.locator("#curl").inner_text())[0]


def run_copied_command(page, **variables):
    press(page, "Copy")
    expect(page.locator("#copy")).to_have_text("Copied")
    command = page.evaluate("navigator.clipboard.readText()")
    program("curl")
    return command, json.loads(output("sh", "-c", command, env={"PATH": os.environ["PATH"]} | variables))


def test_slots_follow_the_words_and_only_enter_stores_them(visit, server):
    page = visit(server)
    user = page.get_by_label("User says")
    user.press_sequentially("I want thai food")
    expect(slot(page, "food")).to_have_text("thai")
    expect(slot(page, "food", ".source")).to_have_text("from “thai”")
    expect(slot(page, "area")).to_have_text("unset")
    user.press_sequentially(" in the north")
    expect(slot(page, "area")).to_have_text("north")
    assert server.http.get(session_path(page)).status_code == 404

    user.fill("")
    expect(slot(page, "food")).to_have_text("unset")
    say(page, "I want indian food")
    stored = server.http.get(session_path(page)).json()
    assert stored["state"] == {"food": "indian"}
    expect(slot(page, "food", ".confidence")).to_have_text(
        f"{int(100 * stored['confidence']['food'] + 0.5)}%"
    )
    # The next turn's partials go on from the stored one.
    user.fill("in the south")
    expect(slot(page, "area")).to_have_text("south")
    expect(slot(page, "food")).to_have_text("indian")


def test_alternatives_are_shown_with_their_probabilities(visit, server):
    page = visit(server)
    alternatives = [
        {"value": "thai", "probability": 0.6},
        {"value": None, "probability": 0.3},
        {"value": "greek", "probability": 0.1},
    ]

    # No sentence leaves every model in doubt, so the real reply is given some.
    def add_doubt(route):
        reply = route.fetch().json()
        route.fulfill(json=reply | {"detail": {"food": {"alternatives": alternatives, "source": None}}})

    page.route("**/turns?*", add_doubt)
    say(page, "I want thai food")
    expect(slot(page, "food", ".alternatives")).to_have_text("or unset 30% · or greek 10%")
    expect(page.locator(".doubtful .confidence")).to_have_text("60%")


def test_a_dialogue_by_keyboard_alone(visit, server):
    page = visit(server)
    keys = page.keyboard

    def tab_to(name, key="Tab"):
        target = page.get_by_role("button", name=name, exact=True)
        for _ in range(12):
            keys.press(key)
            if target.evaluate("button => button === document.activeElement"):
                return keys.press("Enter")
        raise AssertionError(f"{name} is out of reach")

    expect(page.get_by_label("User says")).to_be_focused()
    keys.press("Shift+Tab")
    keys.type("What food would you like?\nthai food please\n")
    expect(page.locator("#log .bot")).to_have_text("What food would you like?")
    tab_to("Set area")
    keys.type("west\n")
    expect(slot(page, "area")).to_have_text("west")
    tab_to("Clear food", "Shift+Tab")
    expect(slot(page, "food")).to_have_text("unset")
    tab_to("Undo", "Shift+Tab")
    expect(slot(page, "food")).to_have_text("thai")
    expect(page.locator("#log li")).to_have_count(2)
    expect(page.locator("#undo")).to_be_disabled()
    assert server.http.get(session_path(page)).json()["state"] == {"food": "thai", "area": "west"}


def test_a_slot_is_set_before_any_turn_and_a_bad_value_is_explained(visit, server):
    page = visit(server)
    press(page, "Set area")
    page.keyboard.type("the moon\n")
    expect(page.get_by_role("alert")).to_contain_text("area")
    page.get_by_label("Value of area").fill("east")
    page.keyboard.press("Enter")
    expect(slot(page, "area")).to_have_text("east")
    expect(page.locator("#notice")).to_be_empty()


def test_text_stays_text_in_the_page_and_in_the_command(visit, server):
    page = visit(server)
    text = """<img src=x> <b>thai</b> food, it's "$(echo no)" `echo no` \\ ! ñ 🍜"""
    page.get_by_label("Bot says").fill(text)
    page.get_by_label("User says").fill(text)
    _, reply = run_copied_command(page)
    # The page sends the same id, so any other text would be refused and a second turn would be counted.
    press(page, "Send")
    expect(page.locator("#log .bot, #log .user")).to_have_text([text, text])
    assert reply["turn"] == server.http.get(session_path(page)).json()["turn"] == 1
    assert page.locator("main img, main b").count() == 0


def test_a_key_is_asked_for_and_never_shown(visit, tmp_path):
    key = "s3/cr=t"
    with Server(tmp_path, api_keys=f"acme:{key}") as server:
        page = visit(server)
        urls = []
        page.on("request", lambda request: urls.append(request.url))
        page.on("websocket", lambda socket: urls.append(socket.url))
        expect(page.get_by_label("API key")).to_be_focused()
        page.keyboard.type("wrong\n")
        expect(page.get_by_role("alert")).to_contain_text("not valid")
        page.keyboard.type(f"{key}\n")
        page.get_by_label("User says").fill("I want thai food")
        expect(slot(page, "food")).to_have_text("thai")
        command, reply = run_copied_command(page, SLOTSTREAM_API_KEY=key)
        assert reply["state"] == {"food": "thai"}
        assert "s3/" not in command and not any("s3/" in url or "s3%" in url for url in urls)


def test_an_outage_keeps_the_typed_turn_and_the_stream_comes_back(visit, tmp_path):
    with Server(tmp_path) as server:
        page = visit(server)
        say(page, "I want thai food")
        server.kill()
        page.get_by_label("User says").fill("in the north")
        expect(page.get_by_role("alert")).to_contain_text("stream did not open")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("did not answer")
        expect(page.get_by_label("User says")).to_have_value("in the north")
        server.start()
        page.keyboard.press("Enter")
        expect(page.locator("#status")).to_have_text("after turn 2")
        page.keyboard.type("something cheap")
        expect(page.locator("#slots li:not(.empty) .value")).to_have_count(3)


def test_a_turn_whose_reply_was_lost_applies_once(visit, server):
    page = visit(server)
    page.route("**/turns?*", lambda route: (route.fetch(), route.abort()), times=1)
    page.get_by_label("User says").fill("I want thai food")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("did not answer")
    page.keyboard.press("Enter")
    expect(page.locator("#status")).to_have_text("after turn 1")


def test_the_largest_model_plays_its_example_on_a_phone(visit, server):
    page = visit(server, viewport={"width": 320, "height": 640}, is_mobile=True, has_touch=True)
    page.get_by_label("Model").select_option("multiwoz")
    page.get_by_role("button", name="Play example").tap()
    expect(page.locator("#glance")).to_contain_text("hotel-area = north")
    expect(page.locator("#log li")).to_have_count(1)
    page.get_by_label("Show empty slots").tap()
    expect(page.locator("#slots li:visible")).to_have_count(30)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert server.http.get(session_path(page)).json()["model"] == "multiwoz"
