"""The `miniwob` package's own environment, on Selenium."""

import os
from contextlib import closing

import gymnasium
import miniwob
from miniwob.reward import get_raw_reward
from selenium import webdriver

from ..contenders.base import OFFLINE
from .script import Control, agent, timed

ROLES = {"button": "button", "input_text": "textbox", "input_password": "textbox"}


class OfflineOptions(webdriver.ChromeOptions):
    def __init__(self):
        super().__init__()
        self.add_argument(OFFLINE)


webdriver.ChromeOptions = OfflineOptions
gymnasium.register_envs(miniwob)


class Screen:
    def __init__(self, env, seed):
        self._env = env
        self.seen, _ = env.reset(seed=seed)

    def controls(self):
        return [Control(ROLES.get(each["tag"]), each["text"], each["ref"]) for each in self.seen["dom_elements"]]

    def click(self, handle):
        self.reward = self._env.step(self._env.create_action("CLICK_ELEMENT", ref=handle))[1]

    def type(self, handle, text):
        self._env.step(self._env.create_action("FOCUS_ELEMENT_AND_TYPE_TEXT", ref=handle, text=text))


def play(task, seeds, reload=False):
    def episode(seed):
        screen = Screen(env, seed)
        agent(screen, screen.seen["utterance"])
        return screen.seen["utterance"], screen.reward

    options = {"base_url": os.environ["MINIWOB_URL"], "reward_processor": get_raw_reward, "refresh_freq": int(reload)}
    with closing(gymnasium.make(f"miniwob/{task}-v1", **options).unwrapped) as env:
        episode(0)
        return timed(episode, task, seeds)
