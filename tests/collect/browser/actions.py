"""What a participant does, by real key, mouse and touch events."""

import re

import pytest
from playwright.sync_api import expect

FLUENCY = '[fluency]\ncategories = ["animals"]\n'
EARLY = FLUENCY + "finish_after = 0\n"
PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True}
# What is left of a phone's screen above its keyboard.
SHORT_PHONE = PHONE | {"viewport": {"width": 320, "height": 300}}


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def heading(page, text):
    expect(page.get_by_role("heading", level=1)).to_contain_text(text)


def settle(control):
    """Move the page's clock on, as a press any sooner would be taken for a slip."""
    control.wait_for()
    control.page.clock.fast_forward(600)
    return control


def skip_blank(page):
    page.clock.fast_forward(500)


def by_keyboard(control, key="Enter"):
    """Tab to a control, and press it."""
    settle(control)
    for _ in range(20):
        if control.evaluate("element => element === document.activeElement"):
            control.page.keyboard.press(key)
            return skip_blank(control.page)
        # Past the last control, Firefox gives the focus to its own toolbar.
        is_behind = control.evaluate("e => e.compareDocumentPosition(document.activeElement) == 4")
        control.page.keyboard.press("Shift+Tab" if is_behind else "Tab")
    pytest.fail(f"The Tab key never reaches {control}")


def by_mouse(control, key=None):
    click(control.page, *middle(settle(control)))
    skip_blank(control.page)


def by_touch(control, key=None):
    assert control.evaluate("() => document.documentElement.scrollWidth") <= 320
    tap(control.page, *middle(settle(control)))
    skip_blank(control.page)


def middle(control):
    return control.evaluate(
        """element => {
            element.scrollIntoView({ block: "nearest" });
            const { x, y, width, height } = element.getBoundingClientRect();
            return [x + width / 2, y + height / 2];
        }"""
    )


def click(page, x, y):
    page.mouse.click(x, y)


def tap(page, x, y):
    """Playwright cannot touch an ordinary Firefox, which gets a click."""
    if page.context.browser.browser_type.name == "firefox":
        return click(page, x, y)
    return page.touchscreen.tap(x, y)


def begin(page, press=by_keyboard):
    press(button(page, "I agree to take part"))
    press(button(page, "Start"))
    return page


def type_in(page, *words):
    expect(page.get_by_role("textbox")).to_be_focused()
    for word in words:
        page.keyboard.insert_text(word)
        page.keyboard.press("Enter")


def type_and_store(page, *words):
    type_in(page, *words)
    expect(page.locator(".hint")).to_have_text("Added")


def finish_early(page, press=by_mouse):
    press(button(page, "I cannot think of any more"))
    press(button(page, "Press again to finish"))


def pass_time(lab, page, seconds):
    lab.pass_time(seconds)
    page.clock.fast_forward(seconds * 1000)


def seconds_left(page):
    minutes, seconds = re.findall(r"\d+", page.get_by_role("timer").inner_text())
    return 60 * int(minutes) + int(seconds)


def cut_off(page, route="*"):
    page.route(f"**/api/{route}", lambda request: request.abort())


def reconnect(page):
    page.unroute_all(behavior="ignoreErrors")
    # To the next try.
    page.clock.fast_forward(1500)
