import io
from functools import partial

import pandas as pd
import pytest

import aci_sdk as aci
from aci_sdk.evaluation.fingerprints import fingerprint


def from_csv(text):
    def check(computer, run, task):
        return run.answer == task.metadata["count"]

    return aci.Task.from_frame(pd.read_csv(io.StringIO(text)), check=check)


def test_a_sheet_as_people_save_it_gives_the_same_tasks():
    clean = from_csv("id,goal,url,count\n7,Count,about:blank,3\n8,Rest,about:blank,\n")
    messy = from_csv(
        "\ufeffTask ID, Goal ,Start URL,count,\r\n7, Count ,about:blank ,3,\r\n,,,,\r\n8,Rest,about:blank,,\r\n"
    )
    for tasks in (clean, messy):
        assert [(t.id, t.goal, t.url, repr(t.metadata)) for t in tasks] == [
            ("7", "Count", "about:blank", "{'count': 3}"),
            ("8", "Rest", "about:blank", "{'count': None}"),
        ]
    frame = aci.evaluate(lambda computer, goal: 3, messy, ask="irreversible", progress=False).to_frame()
    assert (frame.success.tolist(), frame["count"][0]) == ([True, False], 3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id;goal\n1;Count\n", "semicolons"),
        ("id,goal\n1,Count\n2,\n", "Row 2 of the tasks has no goal"),
        ("goal,Goal\nCount,Rest\n", "two columns for goal"),
        ("id,goal\n9007199254740993,Count\n,\n", "lost its last digits"),
        ("goal,Check\nCount,by eye\n", "'by eye' as its check"),
    ],
)
def test_a_sheet_that_cannot_be_read_says_why(text, cause):
    with pytest.raises(aci.InvalidInput, match=cause):
        from_csv(text)


CELL = """
PROMPT, OPTIONS, calls = "Be brief", {"depth": 1}, []
def think(goal):
    return PROMPT + goal * OPTIONS["depth"]
class Agent:
    def __init__(self, patience):
        self.patience, self.turns = patience, 0
    def __call__(self, computer, goal, tries=3):
        self.turns += 1
        calls.append(goal)
        return think(goal)
agent = Agent(10)
"""


def defined_by(cell):
    exec(cell, names := {"__name__": "__main__"})
    return names["agent"]


def test_an_agent_is_the_same_after_it_has_run_or_its_cell_has_gained_comments():
    used = defined_by("# Mine\n\n" + CELL)
    used(None, "goal")
    assert fingerprint(used) == fingerprint(defined_by(CELL))


@pytest.mark.parametrize("edit", [("brief", "bold"), (": 1}", ": 2}"), ("+ goal", "% goal"), ("=3", "=4"), ("10", "9")])
def test_an_agent_has_changed_if_what_it_rests_on_has(edit):
    assert fingerprint(defined_by(CELL.replace(*edit))) != fingerprint(defined_by(CELL))


@pytest.mark.parametrize(
    "value",
    ["re.compile('1')", "string.Template('1')", "types.SimpleNamespace(depth=1)", "datetime.timedelta(1)",
     "pandas.DataFrame({'shots': [1]})", "numpy.array([1])", "numpy.int64(1)"],
)  # fmt: skip
def test_an_agent_has_changed_if_a_librarys_value_that_it_names_has(value):
    cell = "import {}\nSETTING = {}\ndef agent(computer, goal): return SETTING"
    cells = [cell.format(value.partition(".")[0], value.replace("1", digit)) for digit in "112"]
    first, same, other = (fingerprint(defined_by(cell)) for cell in cells)
    assert first == same != other


def test_partials_and_models_differ_by_their_arguments():
    agent = defined_by(CELL)
    assert fingerprint(partial(agent, tries=1)) != fingerprint(partial(agent, tries=2))
    assert len({fingerprint(aci.ModelAgent(aci.ScriptedModel([]), system=text)) for text in "aab"}) == 2
