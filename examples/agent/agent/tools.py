"""What the agent can do."""

from collections.abc import Callable


def add(numbers: str) -> str:
    """Sums numbers that are separated by commas."""
    return str(sum(float(number) for number in numbers.split(",")))


def count_words(text: str) -> str:
    return str(len(text.split()))


TOOLS: dict[str, Callable[[str], str]] = {"add": add, "count_words": count_words}


def run_tool(name: str, argument: str) -> str:
    """Runs a tool, and describes any failure in words."""
    if name not in TOOLS:
        return f"There is no tool {name}."
    try:
        return TOOLS[name](argument)
    except ValueError as error:
        return f"{name} failed: {error}"
