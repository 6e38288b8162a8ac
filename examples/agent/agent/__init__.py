"""A ReAct agent that works with any text model."""
