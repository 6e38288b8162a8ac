"""The words that the model is given."""


def agent_prompt(question: str, tools: list[str], steps: str) -> str:
    choices = ", ".join([*tools, "finish"])
    return f"Think, then write one line `Action: tool[argument]`. Tools: {choices}.\nQuestion: {question}\n{steps}"


def judge_prompt(question: str, answer: str, criterion: str) -> str:
    return f"Score this answer's {criterion} from 1 to 5. Reply with the digit.\nQuestion: {question}\nAnswer: {answer}"
