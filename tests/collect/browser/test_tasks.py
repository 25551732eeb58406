"""Each task in a browser, from consent to export to a fit, and what goes wrong on the way."""

import json

import pytest
from playwright.sync_api import expect

from swirlmc.data import read_lists

from .actions import (
    FLUENCY,
    PHONE,
    begin,
    button,
    by_keyboard,
    by_mouse,
    by_touch,
    heading,
    pass_time,
    seconds_left,
    settle,
    type_in,
)

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)>"


def downloaded(page, folder):
    """Playwright hears nothing of a file that a page makes in Firefox, so watch the folder."""
    for _ in range(300):
        for path in folder.iterdir():
            if path.suffix not in (".part", ".crdownload") and path.stat().st_size:
                return path
        page.wait_for_timeout(100)
    pytest.fail("Nothing was downloaded")


def exported(cli, lab):
    return json.loads(cli("collect", "export", lab.study, "--json")[1])["files"][0]


def result(cli, *command):
    status, out, errors = cli(*command, "--json")
    assert status == 0, errors
    return json.loads(out)


def test_fluency_by_keyboard_to_a_download_and_a_fit(lab, visit, cli, downloads):
    lab.serve('completion_code = "C0DE"\n[fluency]\ncategories = ["animals", "foods"]')
    page = begin(visit("?PROLIFIC_PID=5f3a&STUDY_ID=1"))
    said = {"animals": ["cat", "dog", "cat", "dog"], "foods": ["nan", MARKUP, "=1+1"]}
    for number, category in enumerate(
        *(o.split(" | ") for o in lab.rows("participants", "order_shown"))
    ):
        if number:
            by_keyboard(button(page, "Start"))
        heading(page, f"Name as many {category} as you can")
        type_in(page, *said[category])
        expect(page.get_by_role("listitem")).to_have_text(said[category])
        page.keyboard.insert_text("unfinish")
        pass_time(lab, page, 60)
        heading(page, "Thank you" if number else "Time is up. Round 2 of 2")
    expect(page.locator(".code")).to_have_text("C0DE")
    assert lab.rows("rounds", "unsent") == ["unfinish"] * 2

    researcher = visit(lab.about["researcher_url"])
    expect(researcher.get_by_role("row", name="5f3a finished 7")).to_be_visible()
    assert researcher.url == f"{lab.url}researcher"
    by_keyboard(button(researcher, "lists.csv"))
    # To the page, a clock that jumps ahead is a device that slept, so its rounds are not complete.
    lists = read_lists(downloaded(researcher, downloads), keep_incomplete=True)
    assert dict(zip(lists.table["category"], map(list, lists), strict=True)) == said
    assert 0 < lists.times.min() < lists.times.max() < 60

    other = lab.begin("other")
    for number in 1, 2:
        other.post("start", round=number)
        if other.screen["category"] == "animals":
            assert {other.say(w, round=number) for w in ("dog", "cat", "cat", "dog")} == {"stored"}
        lab.pass_time(60)
        other.post("end", round=number)
    options = ["--category", "animals", "--model", "independent", "--method", "mle"]
    found = result(cli, "fit", exported(cli, lab), *options, "--keep-incomplete")
    # With no discount for repeats, sizes are the shares of responses, and λ is the mean length.
    assert found["sizes"] == pytest.approx({"cat": 0.5, "dog": 0.5}, abs=1e-3)
    assert found["estimates"]["lambda"] == pytest.approx(4, abs=1e-3)


def test_volunteering_on_a_phone_and_by_keyboard_to_a_classifier(lab, visit, cli, write):
    lab.serve('[volunteering]\nlabels = ["golf", "tennis"]\nfinish_after = 0')
    said = {"golf": ["tee", "sand trap", "tee", "caddy"], "tennis": ["net", "ace", "net", "lob"]}
    for link, press, device, step in ("?id=1", by_touch, PHONE, 1), ("?id=2", by_keyboard, {}, -1):
        page = begin(visit(link, **device), press)
        for label, phrases in said.items():
            for phrase in phrases[::step]:
                # Enter chooses no label.
                type_in(page, phrase)
                press(button(page, label))
                expect(page.get_by_role("textbox")).to_have_value("")
            listed = page.get_by_role("list", name=label).get_by_role("listitem")
            expect(listed).to_have_text(phrases[::step])
        assert 800 < seconds_left(page) <= 900
        shown = page.locator(".labels button").all_inner_texts()
        assert " | ".join(shown) == lab.rows("participants", "order_shown")[-1]
        press(button(page, "I cannot think of any more"))
        by_keyboard(button(page, "Press again to finish"))
        heading(page, "Thank you")
        assert page.locator(".code").inner_text() == lab.rows("participants", "completion_code")[-1]

    texts = ["golf,off the tee", "golf,a sand trap and a caddy", "tennis,an ace", "tennis,net lob"]
    corpus = write("\n".join(["label,text", *texts]), "corpus.csv")
    found = result(cli, "volunteer", exported(cli, lab), corpus, "--method", "mle")
    assert found["accuracy"]["ge/swirl"] == 1


def choose(page, press, group, option):
    radio = page.get_by_role("group", name=group).get_by_role("radio", name=str(option), exact=True)
    if press is by_touch:
        return press(radio)
    by_keyboard(page.get_by_role("group", name=group).get_by_role("radio").first, "Space")
    for _ in range(5):
        if radio.is_checked():
            return None
        page.keyboard.press("ArrowDown")
    pytest.fail(f"The arrow keys never reach {option}")


@pytest.mark.parametrize("kind", ["label", "select", "best-worst", "rank"])
def test_judgements_by_touch_and_keyboard_to_a_fit(lab, visit, cli, judgements, valence, kind):
    lab.serve(judgements(kind, "questions = 3"))
    page = begin(visit("?id=ann", **PHONE), by_touch)
    pairs = []
    for number, press in enumerate([by_touch, by_keyboard, by_touch], 1):
        expect(page.get_by_text(f"Question {number} of 3")).to_be_visible()
        text = page.locator("main").inner_text()
        order = [word for word in reversed(valence) if word in text.split()]
        chosen = order[-1 if "most negative?" in text else 0]
        sign = "positive" if valence[chosen] > 0 else "negative"
        if kind == "label":
            pairs.append((chosen, None) if sign == "positive" else (None, chosen))
            press(button(page, sign))
            continue
        if number == 1:
            press(button(page, "Next"))
            expect(page.get_by_text("Answer every part first.")).to_be_visible()
        pairs.append((order[0], order[-1]))
        if kind == "select":
            choose(page, press, "Which word", chosen)
            choose(page, press, "that you chose", sign)
        elif kind == "best-worst":
            choose(page, press, "most positive", order[0])
            choose(page, press, "most negative", order[-1])
        else:
            for word in order:
                press(button(page, word))
            choose(page, press, "How many", sum(valence[word] > 0 for word in order))
        press(button(page, "Next"))
    heading(page, "Thank you")

    found = result(cli, "choices", "fit", exported(cli, lab), "--method", "closed-form")
    utility = found["utilities"] | {None: 0}
    assert [utility[better] > utility[worse] for better, worse in pairs] == [True] * 3


def test_reloads_double_clicks_and_lost_replies_change_nothing(lab, visit):
    lab.serve(FLUENCY)
    page = visit("?id=ann")
    for name in "I agree to take part", "Start":
        settle(button(page, name)).dblclick()
        page.clock.fast_forward(500)
    page.get_by_role("textbox").fill("cat")
    with page.expect_response("**/api/response"):
        settle(button(page, "Add")).dblclick()

    # Until the reload, each request arrives and its reply is lost.
    page.evaluate(
        "() => { const f = fetch; fetch = (...a) => f(...a).then(() => Promise.reject(Error())); }"
    )
    type_in(page, "dog", "cat")
    page.keyboard.insert_text("zeb")
    expect(page.get_by_text("The connection is lost")).to_be_visible()
    assert lab.rows("lists", "item") == ["cat", "dog"]
    pass_time(lab, page, 20)
    page.reload()

    expect(page.get_by_role("listitem")).to_have_text(["cat", "dog", "cat"])
    expect(page.get_by_role("textbox")).to_have_value("zeb")
    assert seconds_left(page) <= 40
    assert lab.rows("lists", "item") == ["cat", "dog", "cat"]


def test_typing_goes_on_while_the_server_is_down(lab, visit):
    lab.serve(FLUENCY + "show_responses = false")
    page = begin(visit("?id=ann"))
    type_in(page, "cat")
    lab.stop()
    type_in(page, "x" * 101)
    expect(page.get_by_text("Use up to 100 characters")).to_be_visible()
    page.get_by_role("textbox").clear()
    type_in(page, "dog", "dog")
    assert "dog" not in page.locator("body").inner_text()
    pass_time(lab, page, 600)
    heading(page, "Time is up")
    assert page.locator(".code").count() == 0
    lab.serve(port=lab.port)
    heading(page, "Thank you")
    assert lab.rows("lists", "item") == ["cat", "dog", "dog"]


def test_waiting_for_the_prompt_costs_no_time(lab, visit):
    lab.serve(FLUENCY)
    page = visit("?id=ann")
    by_keyboard(button(page, "I agree to take part"))
    button(page, "Start").wait_for()
    page.route("**/api/screen", lambda route: route.abort())
    with page.expect_request("**/api/screen"):
        by_keyboard(button(page, "Start"))
    pass_time(lab, page, 45)
    page.unroute_all(behavior="wait")
    assert seconds_left(page) > 45
    pass_time(lab, page, 20)
    page.reload()
    assert 15 < seconds_left(page) <= 40


def test_declining_typing_an_id_and_changing_browser(lab, visit):
    lab.serve(f'{FLUENCY}[wording]\ndeclined = "{MARKUP}"')
    page = visit()
    by_keyboard(button(page, "I do not agree"))
    expect(page.get_by_text(MARKUP)).to_be_visible()
    assert lab.rows("participants", "subject") == []
    page.reload()
    page.get_by_label("Your participant ID").fill("ann")
    with page.expect_response("**/api/response"):
        type_in(begin(page), "cat")

    second = visit("?id=ann")
    by_keyboard(button(second, "I agree to take part"))
    expect(second.get_by_text("in use in another browser")).to_be_visible()
    researcher = visit(f"{lab.url}researcher")
    expect(researcher.get_by_text("needs the whole researcher's link")).to_be_visible()
    researcher.goto(lab.about["researcher_url"])
    by_mouse(button(researcher, "New link for ann"))
    second.goto(researcher.get_by_label("Send this link").input_value())
    expect(second.get_by_role("listitem")).to_have_text(["cat"])
    page.reload()
    expect(page.get_by_text("can no longer continue")).to_be_visible()
