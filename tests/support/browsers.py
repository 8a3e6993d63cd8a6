"""One tab of Chromium or of Firefox, behind the few things that a reader does."""

import subprocess
from contextlib import contextmanager

from marionette_driver import By
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette
from playwright.sync_api import sync_playwright

from support.sweeps import wait_for


class Tab:
    def settled(self):
        """Once two frames have passed, and every figure is drawn."""
        self.value("new Promise((r) => requestAnimationFrame(() => requestAnimationFrame(r)))")
        wait_for(lambda: self.value("document.body.ariaBusy") == "false", 30)

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({selector!r})].map((e) => e.textContent)")

    def boxes(self, selector):
        """Left, top, right and bottom."""
        each = "(({left, top, right, bottom}) => [left, top, right, bottom])"
        found = f"[...document.querySelectorAll({selector!r})]"
        return self.value(f"{found}.map((e) => {each}(e.getBoundingClientRect()))")


class ChromiumTab(Tab):
    def __init__(self, page):
        self.page, self.value, self.open = page, page.evaluate, page.goto
        self.back, self.reload, self.click, self.hover = (
            getattr(page, name) for name in ("go_back", "reload", "click", "hover")
        )

    def choose(self, name, text):
        self.page.select_option(f"select[name={name}]", label=text)

    def press_enter_on(self, selector):
        self.page.press(selector, "Enter")

    def resize(self, width):
        self.page.set_viewport_size({"width": width, "height": 800})


class FirefoxTab(Tab):
    def __init__(self, driver):
        self.driver, self.open = driver, driver.navigate
        self.back, self.reload = driver.go_back, driver.refresh

    def value(self, expression):
        return self.driver.execute_script(f"return {expression}", sandbox=None)

    def click(self, selector):
        self.driver.find_element(By.CSS_SELECTOR, selector).click()

    def hover(self, selector):
        self.value(f"document.querySelector({selector!r}).scrollIntoView({{block: 'center'}})")
        left, top, right, bottom = self.boxes(selector)[0]
        mouse = self.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(round((left + right) / 2), round((top + bottom) / 2)).perform()

    def choose(self, name, text):
        self.click(f'select[name={name}] option[value="{text}"]')

    def press_enter_on(self, selector):
        self.driver.find_element(By.CSS_SELECTOR, selector).send_keys(Keys.ENTER)

    def resize(self, width):
        """Its window is never narrower than about 500 pixels."""
        self.driver.set_window_rect(width=width, height=800)


@contextmanager
def chromium(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextmanager
def firefox(program, profile):
    (profile / "user.js").write_text('user_pref("marionette.port", 0);')
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port = profile / "MarionetteActivePort"
            driver = Marionette(port=int(wait_for(lambda: port.exists() and port.read_text())))
            driver.start_session()
            yield FirefoxTab(driver)
            driver.delete_session()
        finally:
            process.kill()
