"""What the agent remembers between steps."""

from collections import deque

KEPT_STEPS = 4


class Memory:
    def __init__(self) -> None:
        self.steps: deque[str] = deque(maxlen=KEPT_STEPS)

    def remember(self, reply: str, observation: str) -> None:
        self.steps.append(f"{reply}\nObservation: {observation}")

    def recall(self) -> str:
        return "\n".join(self.steps)
