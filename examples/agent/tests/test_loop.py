from agent.loop import Agent


def test_the_agent_reads_a_tools_result():
    def model(prompt):
        return "Action: finish[3]" if "Observation: 3.0" in prompt else "Action: add[1,2]"

    assert Agent(model).run("What is 1 + 2?") == "3"


def test_the_agent_gives_up():
    assert Agent(lambda prompt: "Hmm.").run("Why?") is None
