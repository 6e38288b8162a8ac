"""The loop of thought, action and observation."""

import re
from collections.abc import Callable

from .memory import Memory
from .prompts import agent_prompt
from .tools import TOOLS, run_tool

MAX_STEPS = 6
ACTION = re.compile(r"^Action: (\w+)\[(.*)\]$", re.MULTILINE)

Model = Callable[[str], str]


class Agent:
    """Answers a question by letting a model call tools."""

    def __init__(self, model: Model) -> None:
        self.model = model

    def run(self, question: str) -> str | None:
        """Returns the answer, or None if the model never gives one."""
        memory = Memory()
        for _ in range(MAX_STEPS):
            reply = self.model(agent_prompt(question, list(TOOLS), memory.recall()))
            action = ACTION.search(reply)
            if action is None:
                memory.remember(reply, "Reply with one Action line.")
            elif action[1] == "finish":
                return action[2]
            else:
                memory.remember(reply, run_tool(action[1], action[2]))
        return None
