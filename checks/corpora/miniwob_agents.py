"""Scripted agents for MiniWoB++ tasks. Each is `agent(computer, goal)`, and uses only the public API."""

import re
from datetime import datetime

ANIMATION_SECONDS = 0.6
"""jQuery animates from an interval timer, which a step does not wait for."""
AGENTS = {}
"""The agent for each task, by the task's name."""


def solves(*tasks):
    def register(agent):
        AGENTS.update(dict.fromkeys(tasks, agent))
        return agent

    return register


def quoted(goal):
    return re.findall(r'"([^"]*)"', goal)


def listed(goal):
    """The items of "Select a, b and click Submit"."""
    items = re.match(r"Select (.*?) (from the|and click)", goal)[1]
    return [] if items == "nothing" else items.split(", ")


def named(page, role, name):
    return [ref for ref in page.find_all(role) if ref.name == name]


def texts(page):
    return re.findall(r"- text: (.*)", page.text)


def submit(computer):
    return computer.click(computer.observe().find_all("button")[-1])


def answer(computer, *values):
    """Fill the last fields with these values, and submit."""
    fields = computer.observe().find_all("textbox")[-len(values) :]
    for field, value in zip(fields, values, strict=True):
        computer.type(str(value), into=field)
    submit(computer)


@solves("click-button")
def click_button(computer, goal):
    computer.click(named(computer.observe(), "button", quoted(goal)[0])[0])


@solves("click-link")
def click_link(computer, goal):
    computer.click(named(computer.observe(), "clickable", quoted(goal)[0])[0])


@solves("click-dialog-2")
def click_in_dialog(computer, goal):
    (label,) = quoted(goal)
    computer.click(computer.observe().find("button", "Close" if label == "x" else label))


@solves("click-checkboxes", "click-option")
def tick(computer, goal):
    page = computer.observe()
    for name in listed(goal):
        computer.click(page.find(name=name))
    submit(computer)


@solves("choose-list", "click-scroll-list")
def choose_from_list(computer, goal):
    page = computer.observe()
    computer.select((page.find_all("combobox") or page.find_all("listbox"))[0], listed(goal))
    submit(computer)


@solves("click-tab-2", "click-collapsible-2")
def find_link_in_sections(computer, goal):
    page = computer.observe()
    for tab in page.find_all("link", "Tab #") or page.find_all("tab", "Section"):
        computer.click(tab)
        if links := named(computer.wait(ANIMATION_SECONDS), "clickable", quoted(goal)[0]):
            computer.click(links[0])
            return


@solves("enter-text", "login-user")
def enter_quoted(computer, goal):
    answer(computer, *quoted(goal))


@solves("enter-password")
def enter_twice(computer, goal):
    answer(computer, *quoted(goal) * 2)


@solves("enter-date")
def enter_date(computer, goal):
    answer(computer, datetime.strptime(goal.split()[1], "%m/%d/%Y").date())


@solves("enter-time")
def enter_time(computer, goal):
    answer(computer, f"{datetime.strptime(re.search(r'[0-9:]+ [AP]M', goal)[0], '%I:%M %p'):%H:%M}")


@solves("copy-paste")
def copy_and_paste(computer, goal):
    target, source = sorted(computer.observe().find_all("textbox"), key=lambda field: field.value)
    computer.click(source)
    computer.press("ctrl+a ctrl+c")
    computer.click(target)
    computer.press("ctrl+v")
    submit(computer)


@solves("scroll-text")
def last_word(computer, goal):
    answer(computer, computer.observe().find_all("textbox")[0].value.split()[-1].strip("."))


@solves("read-table")
def read_table(computer, goal):
    key = re.search(r"value of (.*) into", goal)[1]
    answer(computer, re.search(rf"row: {key} \| (.*)", computer.observe().text)[1])


@solves("read-table-2")
def fill_from_table(computer, goal):
    page = computer.observe()
    table = dict(re.findall(r"row: (.*) \| (.*)", page.text))
    answer(computer, *(table[field.name] for field in page.find_all("textbox")))


@solves("simple-algebra")
def solve_for_x(computer, goal):
    left, sign, right, total = re.search(r"(\w+) ([+-]) (\w+) = (-?\d+)", computer.observe().text).groups()
    known = int(right if left == "x" else left)
    if sign == "+":
        answer(computer, int(total) - known)
    else:
        answer(computer, int(total) + known if left == "x" else known - int(total))


@solves("multi-orderings")
def search_movies(computer, goal):
    page = computer.observe()
    wanted = re.search(r"for (?P<Genre>.*) movies directed by (?P<Director>.*) from year (?P<Year>\d+)", goal)
    for name, value in wanted.groupdict().items():
        computer.type(value, into=page.find("textbox", name))
    computer.click(page.find("clickable", "Submit"))


@solves("navigate-tree")
def find_file(computer, goal):
    page, opened = computer.observe(), set()
    while not (found := named(page, "clickable", quoted(goal)[0])):
        folder = next(ref for ref in page.find_all("clickable", "expandable") if ref.ref not in opened)
        opened.add(folder.ref)
        page = computer.click(folder)
    computer.click(found[0])


@solves("search-engine")
def open_search_result(computer, goal):
    computer.type(quoted(goal)[0], into=computer.observe().find("textbox"))
    page = submit(computer)
    page_index, place = divmod(int(re.search(r"the (\d+)\w\w search", goal)[1]) - 1, 3)
    if page_index:
        page = computer.click(page.find("link", str(page_index + 1)))
    computer.click(page.find_all("link")[place])


@solves("social-media")
def act_on_post(computer, goal):
    user, (action,) = re.search(r"@\w+", goal)[0], quoted(goal)
    after = re.split(rf"text: .*{user} .*ago", computer.observe(scope="page").text, maxsplit=1)[1]
    button = action.lower() if action in ("Reply", "Retweet", "Like") else "more"
    icon = re.search(rf'"{button}" \[(\w+)', after)[1]
    computer.hover(icon)  # the icon has no width until its hover picture has loaded
    computer.click(icon)
    if button == "more":
        computer.click(computer.observe(scope="page").find_all("clickable", action)[-1])


@solves("email-inbox-delete", "email-inbox-important")
def mark_email(computer, goal):
    sender, icon = re.search(r"email by (\w+) and click the (\w+) icon", goal).groups()
    row = computer.observe(scope="page").find_all("clickable", f"{sender} ")[0]
    computer.click(computer.observe(within=row).find("clickable", icon))


@solves("use-autocomplete")
def pick_suggestion(computer, goal):
    start, *end = quoted(goal)
    page = computer.type(start, into=computer.observe().find("textbox"))
    fitting = (ref for ref in page.refs if ref.name.startswith(start) and ref.name.endswith("".join(end)))
    computer.click(next(fitting))
    submit(computer)


@solves("use-slider")
def slide(computer, goal):
    page = computer.click(computer.observe().find("clickable", "handle"))
    if steps := int(goal.split()[1]) - int(texts(page)[-1]):
        computer.press("ArrowRight" if steps > 0 else "ArrowLeft", repeat=abs(steps))
    submit(computer)


@solves("use-spinner")
def spin(computer, goal):
    up, down, _ = computer.observe().find_all("button")
    wanted = int(goal.split()[1])
    for _ in range(abs(wanted)):
        computer.click(up if wanted > 0 else down)
    submit(computer)


@solves("guess-number")
def guess_number(computer, goal):
    low, high = 0, 9
    while low <= high:
        guess = (low + high) // 2
        computer.type(str(guess), into=computer.observe().find("spinbutton"))
        hint = re.search(r"(higher|lower) than", submit(computer).text)
        if not hint:
            return
        low, high = (guess + 1, high) if hint[1] == "higher" else (low, guess - 1)


@solves("choose-date")
def pick_from_calendar(computer, goal):
    wanted = datetime.strptime(goal.split()[1], "%m/%d/%Y")
    computer.click(computer.observe().find("textbox"))
    page = computer.wait(ANIMATION_SECONDS)
    while (shown := datetime.strptime(re.search(r"\w+ 20\d\d", page.text)[0], "%B %Y")) != wanted.replace(day=1):
        page = computer.click(page.find(name="Prev" if shown > wanted else "Next"))
    computer.click(page.find("link", str(wanted.day)))
    computer.wait(ANIMATION_SECONDS)
    submit(computer)


@solves("ascending-numbers")
def click_in_order(computer, goal):
    # The first click covers the other numbers up, so their places are remembered.
    for number in sorted(computer.observe().find_all("clickable"), key=lambda ref: int(ref.name)):
        x, y, width, height = number.box
        computer.click((x + width / 2, y + height / 2))


@solves("phone-book")
def find_contact(computer, goal):
    person, detail = re.search(r"Find (\S+) in .* their (\w+)", goal).groups()
    page = computer.observe()
    while not named(page, "heading", person):
        page = computer.click(page.find("link", ">"))
    computer.click(page.find_all("link")[["phone", "email", "address"].index(detail)])
